"""Tables as CSV that pandas, R and spreadsheets read alike."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxform._atomic import atomic_output
from voxform._core import text

Table: TypeAlias = Mapping[str, ArrayLike]
Columns: TypeAlias = dict[str, NDArray[Any]]

# The columns of these matrices have customary names: a prefix, and the first one's number.
_NUMBERING = {"coefficients": ("a", 1), "frequencies": ("F", 1), "bandwidths": ("B", 1)}
_CELLS_AT_ONCE = 1 << 16
_NUMBER = r"(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?"
# What a spreadsheet would run. A signed number or a dash is no formula, and @ opens one only with
# a call, a link or arithmetic, which leaves SAMPA's @, @U and @: alone.
_FORMULA = re.compile(rf"[\t\r]|\s*(?:=.|[+-](?!(?:{_NUMBER}|[+-]*)\Z)|@.*[(|!+*/&])", re.DOTALL)
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def write_csv(path: str | os.PathLike[str], table: Table) -> None:
    """Write a table as UTF-8 CSV, whole or not at all.

    Parameters
    ----------
    path : path
    table : mapping from names to columns
        A column holds numbers, booleans or text. A single value is repeated on each row, and a
        matrix ``x`` gives the columns ``x_0``, ``x_1`` and so on. NaN and None are empty cells.
        Text that a spreadsheet would run as a formula gets an apostrophe before it.
    """
    with atomic_output(path) as partial, partial.open("wb") as file:
        write_csv_blocks(file, [table])


def write_csv_blocks(file: BinaryIO, blocks: Iterable[Table]) -> None:
    """Write tables with the same columns as one, under one header."""
    for index, block in enumerate(blocks):
        columns = aligned_columns(block)
        names = _flat_names(columns)
        if index == 0:
            file.write(b",".join(map(_cell, names)) + b"\n")
        n_rows = len(next(iter(columns.values())))
        step = 1 + _CELLS_AT_ONCE // max(1, len(names))
        for start in range(0, n_rows, step):
            cells = tuple(_cells(column[start : start + step]) for column in columns.values())
            file.write(text.csv_rows(cells, min(step, n_rows - start)))


def aligned_columns(table: Table) -> Columns:
    """Return vectors and numeric matrices of one length, with single values repeated."""
    columns = {name: np.asarray(values) for name, values in table.items()}
    lengths = {len(column) for column in columns.values() if column.ndim}
    too_deep = any(c.ndim > (2 if c.dtype.kind in "fi" else 1) for c in columns.values())
    if len(lengths) > 1 or too_deep or not columns:
        shapes = {name: column.shape for name, column in columns.items()}
        raise ValueError(
            f"a table needs vectors or numeric matrices with one number of rows, got {shapes}"
        )
    n_rows = lengths.pop() if lengths else 1
    return {
        name: column if column.ndim else np.broadcast_to(column, n_rows)
        for name, column in columns.items()
    }


def flat_columns(columns: Columns) -> Columns:
    """Take each matrix apart into named vectors."""
    vectors = (vector for column in columns.values() for vector in np.atleast_2d(column.T))
    return dict(zip(_flat_names(columns), vectors, strict=True))


def _flat_names(columns: Columns) -> list[str]:
    names = []
    for name, column in columns.items():
        if column.ndim == 1:
            names.append(str(name))
        else:
            prefix, first = _NUMBERING.get(name, (f"{name}_", 0))
            names += [f"{prefix}{first + index}" for index in range(column.shape[1])]
    if len(set(names)) < len(names):
        raise ValueError(f"two columns would be called {max(names, key=names.count)}; rename one")
    return names


def _cells(column: NDArray[Any]) -> NDArray[Any] | list[bytes]:
    if column.dtype.kind in "fi":
        wide = np.int64 if column.dtype.kind == "i" else np.float64
        dtype = np.float32 if column.dtype == np.float32 else wide
        return np.ascontiguousarray(column, dtype).reshape(len(column), -1)
    values = column.tolist()
    if column.dtype.kind == "O":  # As keys, 1 and True would be one value.
        return list(map(_cell, values))
    cell_of = {value: _cell(value) for value in set(values)}
    return [cell_of[value] for value in values]


def _cell(value: object) -> bytes:
    if isinstance(value, bool | np.bool_):
        return b"TRUE" if value else b"FALSE"
    if value is None or value != value:
        return b""
    cell = str(value)
    if isinstance(value, str) and _FORMULA.match(cell):
        cell = "'" + cell
    if _NEEDS_QUOTES.search(cell):
        cell = '"' + cell.replace('"', '""') + '"'
    return cell.encode("utf-8", "backslashreplace")
