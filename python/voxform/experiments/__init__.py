"""The papers' tables and figures, and synthetic signals with a known truth."""
