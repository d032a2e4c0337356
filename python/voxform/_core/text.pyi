from typing import Any

from numpy.typing import NDArray

def csv_rows(columns: tuple[NDArray[Any] | list[bytes], ...], n_rows: int) -> bytes: ...
