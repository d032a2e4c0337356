from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Floats: TypeAlias = NDArray[np.float64]

MAX_ORDER: int
MAX_HOP: int

class Trackers:
    def __init__(
        self,
        count: int,
        order: int,
        classifier: int | None,
        forgetting: float | None,
        frame_length: int,
        min_class_size: int,
        preemphasis: float,
        remove_dc: bool,
        hop: int,
        smoothing: bool,
        weight_all: bool,
        /,
    ) -> None: ...
    def process(
        self, signals: Sequence[NDArray[Any]], workers: int, /
    ) -> list[tuple[_Floats, _Floats, _Floats, _Floats, NDArray[np.bool_], _Floats]]: ...
    def position(self) -> int: ...
    def save(self, index: int, /) -> _Floats: ...
    def restore(self, index: int, state: ArrayLike, /) -> None: ...
