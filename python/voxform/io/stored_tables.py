"""Tables of features, from any format that the commands write, and from NumPy's own."""

import zipfile
from pathlib import Path

import numpy as np

from voxform import _checks
from voxform._arrays import Float64, Int64
from voxform.io.table_reader import read_table
from voxform.io.table_writer import Columns, aligned_columns, flat_columns
from voxform.io.writers import ORIGIN_KEY, plain_columns, require_parquet

_TEXT_COLUMNS = ("file", "id", "label")  # Their cells are names, even where they look like numbers.
_REMEDY = "split the table"


def load_columns(path: str) -> Columns:
    """Read an NPZ, NPY, Parquet or CSV file as named vectors. Matrices are taken apart."""
    suffix = Path(path).suffix.lower()
    if suffix == ".parquet":
        columns = _parquet_columns(path)
    elif suffix in (".npz", ".npy"):
        columns = _numpy_columns(path)
    else:
        columns = _text_columns(path)
    return flat_columns(aligned_columns(columns))


def _numpy_columns(path: str) -> Columns:
    try:
        loaded = np.load(path, mmap_mode="r")
        if isinstance(loaded, np.ndarray):
            _checks.require_result_fits(loaded.nbytes, _REMEDY)
            return {"values": loaded}
        with loaded:
            size = sum(member.file_size for member in loaded.zip.infolist())
            _checks.require_result_fits(size, _REMEDY)
            return {name: loaded[name] for name in loaded.files if name != ORIGIN_KEY}
    except (zipfile.BadZipFile, EOFError, ValueError) as error:
        if _REMEDY in str(error):
            raise
        raise ValueError("it is damaged, or holds more than plain arrays; write it again") from None


def _parquet_columns(path: str) -> Columns:
    with Path(path).open("rb") as stream:
        file = require_parquet().parquet.ParquetFile(stream)
        _checks.require_result_fits(8 * file.metadata.num_rows * file.metadata.num_columns, _REMEDY)
        table = file.read(use_threads=False)
    names = [name for name in table.column_names if not name.startswith("__index_level_")]
    return plain_columns({name: table[name].to_numpy() for name in names})


def _text_columns(path: str) -> Columns:
    table = read_table(path)
    if not any(table.names):
        return {"values": table.numbers(table.numeric_columns())}
    named = [index for index, name in enumerate(table.names) if name]
    if len({table.names[index].casefold() for index in named}) < len(named):
        raise ValueError("two of its columns have one name; rename one")
    numeric = table.numeric_columns() if len(table) else named
    numeric = [index for index in numeric if table.names[index].casefold() not in _TEXT_COLUMNS]
    numbers = dict(zip(numeric, table.numbers(numeric, allow_missing=True).T, strict=True))
    return {
        table.names[index]: _whole_if_possible(numbers[index])
        if index in numbers
        else np.array(table.text(index, allow_missing=True), str)
        for index in named
    }


def _whole_if_possible(values: Float64) -> Float64 | Int64:
    is_whole = ((values == values.round()) & (np.abs(values) < 2**53)).all()
    return values.astype(np.int64) if is_whole and len(values) else values
