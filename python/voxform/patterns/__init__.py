"""Error bounds, frame classifiers and templates. Arrays in, arrays out."""
