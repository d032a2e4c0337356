"""Noticing that a user's function or settings have changed since an earlier run."""

import functools
import hashlib
import os
import types
from typing import Any

import numpy as np

from voxform.corpus.job import digest

_CONSTANTS = (str, bytes, int, float, complex, tuple, np.ndarray, np.generic, os.PathLike)


def as_json(value: Any) -> Any:
    """Stands in for a value that JSON lacks: a path as text, and an array as its hash."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        content = hashlib.blake2b(value.tobytes(), digest_size=8).hexdigest()
        return f"{value.dtype} {value.shape} {content}"
    raise TypeError(
        f"settings must hold numbers, text, lists, dicts, paths or arrays, got {type(value)}"
    )


def fingerprint(function: Any) -> str:
    """Hash a function's code and arguments, and the constants and helpers that it names.

    Lists, dicts and objects outside the function are left out: they are often its running state.
    """
    return digest(_describe(function, {}))


def _describe(value: Any, seen: dict[int, tuple[int, Any]]) -> Any:
    if isinstance(value, os.PathLike) or (isinstance(value, np.ndarray) and value.dtype != object):
        return as_json(value)
    if isinstance(value, str | bytes | int | float | complex | np.generic | None):
        return repr(value)
    if isinstance(value, set | frozenset):
        return sorted(digest(_describe(item, dict(seen))) for item in value)
    if id(value) in seen:
        return seen[id(value)][0]
    seen[id(value)] = len(seen), value  # While it is held, no other object takes its id.
    return [type(value).__qualname__, [_describe(part, seen) for part in _parts(value)]]


def _parts(value: Any) -> list[Any]:
    match value:
        case tuple() | list():
            return list(value)
        case dict():
            return list(value.items())
        case functools.partial():
            return [value.func, value.args, value.keywords]
        case types.MethodType():
            return [value.__func__, value.__self__]
        case types.CodeType():
            return [value.co_code, value.co_names, value.co_consts]
        case types.FunctionType():
            outer = [cell.cell_contents for cell in value.__closure__ or ()]
            outer += [value.__globals__.get(name) for name in _global_names(value.__code__)]
            named = [v for v in outer if isinstance(v, _CONSTANTS) or _is_helper(v, value)]
            return [value.__code__, value.__defaults__, value.__kwdefaults__, named]
    own = [v for v in getattr(value, "__dict__", {}).values() if isinstance(v, _CONSTANTS)]
    call = vars(type(value)).get("__call__")
    return [call, own] if isinstance(call, types.FunctionType) else own


def _global_names(code: types.CodeType) -> list[str]:
    inner = (c for c in code.co_consts if isinstance(c, types.CodeType))
    return [*code.co_names, *(name for c in inner for name in _global_names(c))]


def _is_helper(value: Any, function: types.FunctionType) -> bool:
    return isinstance(value, types.FunctionType) and value.__globals__ is function.__globals__
