"""Files to arrays and back. No mathematics."""
