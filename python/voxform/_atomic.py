"""Files that appear whole or not at all."""

import os
import stat
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_output(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a hidden path with the same suffix, and rename it to `path` if the block succeeds.

    Missing folders are made. A file that is replaced keeps its permissions, and a link to it stays
    a link. A device or pipe, such as ``/dev/null``, is yielded as it is.
    """
    target = Path(path)
    mode = target.stat().st_mode if target.exists() else None
    if mode is not None and is_stream(target):
        yield target
        return
    if target.is_symlink():
        target = target.resolve()
    if not target.parent.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{_prefix(target.name)}-{os.urandom(6).hex()}{target.suffix}")
    try:
        yield partial
        if mode is not None:
            partial.chmod(stat.S_IMODE(mode))
        partial.replace(target)
    except BaseException as error:
        partial.unlink(missing_ok=True)
        if isinstance(error, OSError) and error.errno and error.filename in (None, str(partial)):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise


def is_stream(path: Path) -> bool:
    """Whether `path` is a device, a pipe or an open descriptor, which no rename may replace."""
    is_descriptor = path.as_posix().startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return is_descriptor or path.is_char_device() or path.is_fifo()


def remove_partials(folder: str | os.PathLike[str], names: Iterable[str]) -> None:
    """Remove the unfinished copies of these files, which a killed process leaves behind."""
    prefixes = set(map(_prefix, names))
    for partial in Path(folder).glob(".partial-*"):
        if partial.name[: len(_prefix(""))] in prefixes:
            partial.unlink(missing_ok=True)


def _prefix(name: str) -> str:
    return f".partial-{zlib.crc32(os.fsencode(name)):08x}"
