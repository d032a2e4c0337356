"""Telling, without reading a file, whether it has changed."""

import hashlib
import json
import os


def file_state(path: str) -> tuple[int, ...]:
    """A file's size and times of change, or nothing if it cannot be found."""
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def file_size(path: str) -> int:
    """A file's size, or -1 if it cannot be found."""
    return (*file_state(path), -1)[0]


def digest(*values: object) -> str:
    """A short hash of JSON values."""
    return hashlib.blake2b(json.dumps(values, sort_keys=True).encode(), digest_size=8).hexdigest()
