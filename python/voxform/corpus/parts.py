"""Each file's share of a joint table, kept so that a rerun need not compute it again.

A block is a line of JSON with its columns' names, types and shapes, and then their bytes. That is
ten times as quick as NPZ for a few rows. Parts are read only by the version that wrote them.
"""

import json
import math
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np

from voxform.io.table_writer import Columns, Table, aligned_columns
from voxform.io.writers import Format, Origin, plain_columns


def _write_part(file: BinaryIO, blocks: Iterable[Table], origin: Origin) -> None:
    for block in blocks:
        columns = aligned_columns(plain_columns(block))
        layout = [(name, column.dtype.str, column.shape) for name, column in columns.items()]
        file.write(json.dumps(layout).encode() + b"\n")
        file.writelines(column.tobytes() for column in columns.values())


def read_part(path: str) -> Iterator[Columns]:
    """Yield the blocks of a part."""
    with open(path, "rb") as file:
        for line in file:
            yield {
                name: np.ndarray(shape, code, file.read(math.prod(shape) * np.dtype(code).itemsize))
                for name, code, shape in json.loads(line)
            }


PART = Format(".part", _write_part)
