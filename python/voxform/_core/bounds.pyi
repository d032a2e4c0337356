import numpy as np
from numpy.typing import ArrayLike, NDArray

MAX_DIMENSION: int

def chernoff(
    dimension: int,
    means1: ArrayLike,
    covariances1: ArrayLike,
    means2: ArrayLike,
    covariances2: ArrayLike,
    pairs: NDArray[np.uint8],
    /,
) -> NDArray[np.float64]: ...
