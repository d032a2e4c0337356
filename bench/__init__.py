"""Benchmarks: ``python -m bench`` for speed, and ``python -m bench.accuracy_*`` for errors."""
