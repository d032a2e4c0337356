"""Exceptions as one line for people."""

import os


def describe(error: BaseException) -> str:
    """Return the error's message, with its type unless it is one that explains itself."""
    if isinstance(error, OSError) and error.strerror and error.filename:
        return f"{os.fsdecode(error.filename)}: {error.strerror}"
    message = " ".join(str(error).splitlines())
    if message and isinstance(error, ValueError | TypeError | OSError | ImportError):
        return message
    return f"{type(error).__name__}: {message}".removesuffix(": ")
