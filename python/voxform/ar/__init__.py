"""Autoregressive models: the tracker, frame LPC and formants. Arrays in, arrays out."""
