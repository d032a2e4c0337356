import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

import voxform as vf
from support import classifier_reference as reference

each_method = pytest.mark.parametrize("method", ["ceuc", "ciqc", "rtqc"])


def drifting_clusters(n, dimension, n_classes, spacing, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(n_classes, size=n)
    direction = rng.normal(size=dimension)
    centres = spacing * np.arange(n_classes)[:, None] * direction / np.linalg.norm(direction)
    return centres[truth] + rng.normal(size=(n, dimension)) + np.linspace(0, 3, n)[:, None], truth


@each_method
@pytest.mark.usefixtures("vector_path")
@pytest.mark.parametrize(("dimension", "n_classes"), [(1, 2), (1, 3), (2, 2), (3, 4), (9, 2)])
@pytest.mark.parametrize("kind", ["clusters", "heavy tails"])
def test_against_the_numpy_transcription(method, dimension, n_classes, kind):
    features, _ = drifting_clusters(3070, dimension, n_classes, 2.5)
    if kind == "heavy tails":
        features = np.random.default_rng(1).standard_t(2, size=features.shape)
    result = vf.classify_frames(features, method, 101, n_classes)
    classes = None
    for index, frame in enumerate(features[:3030].reshape(30, 101, -1)):
        labels, classes, reseeded = reference.learn(frame, classes, method, n_classes)
        np.testing.assert_array_equal(result.labels[101 * index :][:101], labels)
        assert result.reseeded[index] == reseeded
        for name, expected in classes._asdict().items():
            np.testing.assert_allclose(getattr(result, name)[index], expected, 1e-9, 1e-11)
    rest = reference.assign(features[3030:], classes, method)
    np.testing.assert_array_equal(result.labels[3030:], rest)


@each_method
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_bound_is_that_of_the_reported_classes(method, n_classes):
    result = vf.classify_frames(drifting_clusters(1000, 2, n_classes, 3)[0], method, 100, n_classes)
    j, k = np.triu_indices(n_classes, 1)
    means, covariances = result.means, result.covariances
    pairs = vf.bhattacharyya(means[:, j], covariances[:, j], means[:, k], covariances[:, k])
    bounds = np.sqrt(result.priors[:, j] * result.priors[:, k]) * np.exp(-pairs.distance)
    np.testing.assert_allclose(result.error_bound, bounds.sum(axis=1), rtol=1e-12)
    worst = np.arange(10), bounds.argmax(axis=1)
    np.testing.assert_allclose(result.mean_term, pairs.mean_term[worst], rtol=1e-12)
    np.testing.assert_allclose(result.covariance_term, pairs.covariance_term[worst], atol=1e-12)


@each_method
@pytest.mark.parametrize(("dimension", "n_classes"), [(1, 2), (1, 3), (2, 2), (2, 5), (13, 3)])
@pytest.mark.parametrize("seed", range(3))
def test_it_finds_drifting_clusters_and_keeps_their_numbers(method, dimension, n_classes, seed):
    features, truth = drifting_clusters(4000, dimension, n_classes, 9, seed)
    labels = vf.classify_frames(features, method, 200, n_classes).labels
    assert adjusted_rand_score(truth, labels) > 0.98


@pytest.mark.parametrize("method", ["ciqc", "rtqc"])
def test_the_quadratic_rule_finds_classes_that_share_a_mean(method):
    rng = np.random.default_rng(0)
    wide = rng.random(3000) < 0.25
    features = rng.normal(size=(3000, 3)) * np.where(wide, 10, 1)[:, None]
    assert (vf.classify_frames(features, method).labels == wide).mean() > 0.97


@each_method
@settings(max_examples=20, derandomize=True, deadline=None)
@given(cuts=st.lists(st.integers(0, 730), max_size=6))
def test_any_chunking_and_pickling_gives_the_same_bits(method, cuts):
    features, _ = drifting_clusters(730, 2, 2, 2)
    whole = vf.classify_frames(features, method)
    stream, parts = vf.FrameClassifier(method), []
    for chunk in np.split(features, sorted(cuts)):
        parts.append(stream.process(chunk))
        stream = pickle.loads(pickle.dumps(stream))
    labels = np.concatenate([*(part.labels for part in parts), stream.flush()])
    np.testing.assert_array_equal(labels, whole.labels)
    for name in ("priors", "means", "covariances", "error_bound"):
        joined = np.concatenate([getattr(part, name) for part in parts])
        np.testing.assert_array_equal(joined, getattr(whole, name))


@each_method
@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e6)])
def test_scale_and_offset_do_not_matter(method, scale, shift):
    features, _ = drifting_clusters(1000, 2, 2, 3)
    plain, moved = (vf.classify_frames(x, method) for x in (features, scale * features + shift))
    np.testing.assert_array_equal(moved.labels, plain.labels)
    np.testing.assert_allclose(moved.error_bound, plain.error_bound, rtol=1e-7)


@each_method
@pytest.mark.parametrize("dimension", [1, 3])
def test_it_carries_on_after_a_cluster_collapses(method, dimension):
    features, truth = drifting_clusters(1000, dimension, 2, 12)
    features[200:300] = 7.0
    features[300:400] = 0.0
    features[398:400] = 5.0
    features[400:500][truth[400:500] == 1] = 50.0
    result = vf.classify_frames(features, method)
    np.testing.assert_array_equal(np.isnan(result.error_bound), np.isin(np.arange(10), [2, 3]))
    np.testing.assert_array_equal(result.priors[2], [1, 0])
    assert not result.labels[200:400].any()
    assert adjusted_rand_score(truth[600:], result.labels[600:]) == 1


@each_method
def test_classes_on_a_line_with_a_constant_feature_and_few_samples(method):
    line, truth = drifting_clusters(400, 1, 2, 12)
    features = np.hstack([line * np.arange(1, 30), np.ones((400, 1))])
    result = vf.classify_frames(features, method, frame_length=40)
    assert adjusted_rand_score(truth, result.labels) == 1
    assert (result.error_bound < 0.01).all()
    assert result.shrinkage == 1e-3


def test_empty_and_shorter_than_a_frame():
    assert vf.classify_frames(np.empty((0, 3))).covariances.shape == (0, 2, 3, 3)
    assert vf.classify_frames([[1.0, 2.0]]).labels.tolist() == [0]
    features, truth = drifting_clusters(40, 2, 2, 12)
    short = vf.classify_frames(features)
    assert short.error_bound.shape == (0,)
    assert adjusted_rand_score(truth, short.labels) == 1


@pytest.mark.parametrize(
    ("chunk", "message"),
    [
        ([[0, 0], [1, np.nan]], r"nan at index \(1, 1\)"),
        ([[0, 1e200]], "at most 1e100"),
        (np.zeros((5, 3)), "2 columns as before"),
        (np.zeros((5, 2, 2)), "shape"),
    ],
)
def test_a_bad_chunk_leaves_the_stream_untouched(chunk, message):
    stream = vf.FrameClassifier()
    stream.process(drifting_clusters(150, 2, 2, 3)[0])
    before = pickle.dumps(stream)
    with pytest.raises(ValueError, match=message):
        stream.process(chunk)
    assert pickle.dumps(stream) == before


@pytest.mark.parametrize(
    "setting",
    [
        {"method": "kmeans"},
        {"n_classes": 1},
        {"frame_length": 10**9},
        {"min_class_size": 51},
        {"shrinkage": 0},
    ],
    ids=str,
)
def test_bad_settings_are_named(setting):
    with pytest.raises(ValueError, match=f"{next(iter(setting))} must be"):
        vf.FrameClassifier(**setting)
