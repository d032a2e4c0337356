import pickle

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import voxform as vf


def blobs(seed, count=90):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(count) % 3
    noise = rng.normal(size=(count, 3)) @ [[3, 3, 0], [0.3, -0.3, 0], [0, 0, 0.3]]
    return 2.5 * np.eye(3)[labels] + noise, np.array(list("abc"))[labels]


def gestures(seed, count=30):
    """Curves of three kinds at uneven speeds, beside a feature that is loud noise alone."""
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % 3
    sequences = []
    for label in labels:
        time = np.linspace(0, 1, rng.integers(25, 70)) ** rng.uniform(0.6, 1.6)
        curve = np.sin(np.pi * (label + 1) * time) + 0.1 * rng.normal(size=len(time))
        sequences.append(np.c_[curve, 30 * rng.normal(size=len(time))])
    return sequences, labels


@pytest.mark.parametrize("templates", ["average", "examples"])
def test_vector_distances_are_mahalanobis(templates):
    (train, labels), (test, _) = blobs(0), blobs(1)
    members = [train[labels == name] for name in "abc"]
    scatter = np.mean([np.cov(rows.T, bias=True) for rows in members], axis=0)
    inverse = np.linalg.inv(0.8 * scatter + 0.2 * np.trace(scatter) / 3 * np.eye(3))
    if templates == "average":
        members = [rows.mean(axis=0, keepdims=True) for rows in members]
    expected = np.c_[*(cdist(test, rows, "mahalanobis", VI=inverse).min(1) for rows in members)]
    model = vf.TemplateClassifier(templates=templates, shrinkage=0.2).fit(train + 1e6, labels)
    np.testing.assert_allclose(model.distances(test + 1e6), expected, atol=1e-7)


def test_unwhitened_examples_are_the_nearest_recording():
    (train, labels), (test, _) = gestures(0), gestures(1)
    costs = vf.dtw_distances(test, train, metric="sqeuclidean", diagonal_weight=2, normalize=True)
    model = vf.TemplateClassifier(templates="examples", shrinkage=None).fit(train, labels)
    np.testing.assert_array_equal(model.predict(test), labels[costs.argmin(axis=1)])
    assert model.score(*gestures(1)) < 0.7


@pytest.mark.parametrize("templates", ["auto", "examples"])
def test_whitening_sees_through_a_noisy_feature(vector_path, templates):
    assert vf.TemplateClassifier(templates=templates).fit(*gestures(0)).score(*gestures(1)) == 1


def test_sequence_distances_ignore_each_features_unit_and_a_constant():
    (train, labels), (test, _) = gestures(0), gestures(1)

    def changed(sequences):
        return [np.c_[one * [1e-9, 1e9], np.full(len(one), 0.1)] for one in sequences]

    np.testing.assert_allclose(
        vf.TemplateClassifier().fit(changed(train), labels).distances(changed(test)),
        vf.TemplateClassifier().fit(train, labels).distances(test),
        rtol=1e-6,
    )


@pytest.mark.parametrize(
    "examples",
    [
        [[0, 1], [5, 1]],
        [[[0.0]], [[1.0]]],
        [np.zeros((40, 2)), np.ones((3, 2))],
        np.arange(24).reshape(2, 4, 3),
    ],
)
def test_one_example_of_each_class(examples):
    assert vf.TemplateClassifier().fit(examples, [7, 3]).predict(examples).tolist() == [7, 3]


def test_many_examples_cross_the_blocks():
    (train, labels), (test, _) = gestures(0, 600), gestures(1, 900)
    train, test = [one[::8] for one in train], [one[::8] for one in test]
    model = vf.TemplateClassifier(templates="examples").fit(train, labels)
    np.testing.assert_allclose(model.distances(test)[-5:], model.distances(test[-5:]))


@pytest.mark.parametrize("make", [blobs, gestures])
def test_pickles_and_scikit_learn(make):
    selection = pytest.importorskip("sklearn.model_selection")
    from sklearn.pipeline import make_pipeline

    examples, labels = make(0)
    grid = {"templateclassifier__shrinkage": [None, 0.01]}
    search = selection.GridSearchCV(make_pipeline(vf.TemplateClassifier()), grid, cv=2)
    model = search.fit(examples, labels).best_estimator_[-1]
    assert model.shrinkage == 0.01
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(copy.distances(examples), model.distances(examples))
    assert copy.predict([]).shape == (0,)


@pytest.mark.parametrize(
    ("examples", "labels", "error", "message"),
    [
        ([], [], ValueError, "at least one"),
        ([1.0, 2.0], [0, 1], ValueError, "single numbers"),
        ([[1.0], [2.0]], [0], ValueError, r"shape \(2,\)"),
        ([[1.0], [2.0]], ["a", np.nan], ValueError, r"labels\[1\] is missing"),
        ([[1.0], [2.0]], ["a", 1], TypeError, "all numbers or all text"),
        ([[1.0], [np.inf]], [0, 1], ValueError, "finite"),
        (np.zeros((2, 5000)), [0, 1], ValueError, "4096"),
        ([np.zeros((5001, 1))], [0], ValueError, "limit of 5000"),
    ],
)
def test_bad_training_data(examples, labels, error, message):
    with pytest.raises(error, match=message):
        vf.TemplateClassifier().fit(examples, labels)


def test_bad_queries():
    sequences, labels = gestures(0)
    with pytest.raises(ValueError, match="call fit"):
        vf.TemplateClassifier().predict(sequences)
    with pytest.raises(ValueError, match=r"sequences of 2 dimensions.*\[example\]"):
        vf.TemplateClassifier().fit(sequences, labels).predict(sequences[0])
