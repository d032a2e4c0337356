"""Measures what a call allocates."""

import tracemalloc


def with_peak_memory(function, *arguments, **options):
    """Return the call's result, and the most bytes that it held at once."""
    tracemalloc.start()
    try:
        return function(*arguments, **options), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
