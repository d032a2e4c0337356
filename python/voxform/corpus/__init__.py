"""One function over many files, with no lost work."""
