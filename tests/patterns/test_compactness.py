import numpy as np
import pytest
from scipy.spatial.distance import pdist

import voxform as vf


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_definition(dtype):
    rng = np.random.default_rng(0)
    labels = rng.choice(["a", "b", "c", "d"], 300, p=[0.6, 0.2, 0.1, 0.1])
    features = (rng.standard_normal((300, 5)) + (labels == "b")[:, None] + 1000).astype(dtype)
    centroids = {name: features[labels == name].mean(axis=0, dtype=float) for name in "abcd"}
    inner = np.linalg.norm(features - [centroids[name] for name in labels], axis=1).mean()
    between = pdist(list(centroids.values())).mean()
    before = features.copy()
    result = vf.compactness(features, labels)
    assert (result.inner, result.between) == pytest.approx((inner, between), rel=1e-9)
    assert result.ratio == pytest.approx(inner / between)
    assert (features == before).all()


def test_coinciding_centroids():
    assert vf.compactness([[-1], [1], [0]], [0, 0, 1]).ratio == np.inf


@pytest.mark.parametrize("function", [vf.compactness, vf.separability, vf.rank_features])
@pytest.mark.parametrize(
    ("features", "labels", "message"),
    [
        (np.eye(3), [1, 1, 1], "from 2 to 4096 classes, got 1"),
        (np.ones((5000, 1)), np.arange(5000), "got 5000"),
        (np.empty((0, 2)), [], "got 0"),
        (np.eye(3), [0, 1], r"labels must have shape \(3,\)"),
        (np.eye(3), [0, 1, np.nan], r"labels\[2\] is missing"),
        ([[0], [np.inf]], [0, 1], r"index \(1, 0\)"),
        ([[0], [1e200]], [0, 1], "rescale"),
        ([[0], [1e-200]], [0, 1], "rescale"),
        ([0, 1], [0, 1], "rows, dimensions"),
    ],
)
def test_bad_input(function, features, labels, message):
    with pytest.raises(ValueError, match=message):
        function(features, labels)
