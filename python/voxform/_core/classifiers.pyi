import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_FRAME_LENGTH: int
MAX_DIMENSION: int
MAX_CLASSES: int

class FrameClassifier:
    def __init__(
        self,
        dimension: int,
        method: int,
        n_classes: int,
        frame_length: int,
        min_class_size: int,
        shrinkage: float,
        /,
    ) -> None: ...
    def process(
        self, features: ArrayLike, /
    ) -> tuple[
        NDArray[np.int64],
        NDArray[np.float64],
        NDArray[np.float64],
        NDArray[np.float64],
        NDArray[np.float64],
    ]: ...
    def label_unfinished_frame(self) -> NDArray[np.int64]: ...
    def save(self) -> NDArray[np.float64]: ...
    def restore(self, state: ArrayLike, /) -> None: ...
