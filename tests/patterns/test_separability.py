import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import voxform as vf


def clouds(*counts, dimension=4):
    rng = np.random.default_rng(0)
    return [
        rng.standard_normal((count, dimension)) @ rng.standard_normal((dimension, dimension))
        + rng.standard_normal(dimension)
        for count in counts
    ]


def labelled(classes):
    return np.vstack(classes), np.repeat(np.arange(len(classes)), list(map(len, classes)))


def textbook_distance(first, second, covariances):
    gap, mixed = first.mean(axis=0) - second.mean(axis=0), sum(covariances) / 2
    ratio = np.linalg.det(mixed) / np.sqrt(np.prod(np.linalg.det(covariances)))
    return gap @ np.linalg.solve(mixed, gap) / 8 + np.log(ratio) / 2


def test_each_pair_against_the_formula():
    classes = clouds(50, 200, 80)
    features, labels = labelled(classes)
    shuffle = np.random.default_rng(1).permutation(len(labels))
    result = vf.separability(features[shuffle], np.array(["a", "b", "c"])[labels[shuffle]])
    weighted = vf.separability(features, labels, priors="counts")
    assert result.classes.tolist() == ["a", "b", "c"]
    assert_array_equal(result.shrinkage, 0)
    for (i, first), (j, second) in itertools.product(enumerate(classes), repeat=2):
        distance = textbook_distance(first, second, [np.cov(first.T), np.cov(second.T)])
        priors = np.sqrt(len(first) * len(second)) / (len(first) + len(second))
        assert result.distance[i, j] == pytest.approx(distance)
        assert result.jeffries_matusita[i, j] == pytest.approx(2 - 2 * np.exp(-distance))
        assert result.error_bound[i, j] == pytest.approx(np.exp(-distance) / 2)
        assert weighted.error_bound[i, j] == pytest.approx(priors * np.exp(-distance))


@pytest.mark.parametrize(
    "poor",
    [
        clouds(3)[0],
        clouds(4)[0],
        np.ones((1, 4)),
        np.full((30, 4), 0.1),
        np.outer(np.linspace(0, 1, 100), [1, 2, 3, 4]),
        np.outer(np.linspace(0, 1, 100), [1, 2, 3, 4]).astype(np.float32).astype(float),
    ],
    ids=["few", "as many", "one", "point", "line", "rounded line"],
)
def test_a_singular_class_gets_the_stated_shrinkage(poor):
    rich = clouds(60)[0]
    result = vf.separability(*labelled([poor, rich]))
    share = 4 / (4 + len(poor) - 1)
    assert_allclose(result.shrinkage, [share, 0])
    pooled = (len(poor) * poor.var(axis=0) + 60 * rich.var(axis=0)) / (len(poor) + 58)
    shrunk = (1 - share) * np.cov(poor.T, ddof=min(1, len(poor) - 1)) + share * np.diag(pooled)
    expected = textbook_distance(poor, rich, [shrunk, np.cov(rich.T)])
    assert result.distance[0, 1] == pytest.approx(expected)


def test_full_shrinkage_leaves_the_pooled_variances():
    first, second = clouds(50, 50)
    pooled = (first.var(axis=0, ddof=1) + second.var(axis=0, ddof=1)) / 2
    expected = ((first.mean(axis=0) - second.mean(axis=0)) ** 2 / pooled).sum() / 8
    result = vf.separability(*labelled([first, second]), shrinkage=1)
    assert result.distance[0, 1] == pytest.approx(expected)


@pytest.mark.parametrize("scale", [1e-9, 1e9, np.geomspace(1e-9, 1e9, 40)])
def test_units_do_not_matter(scale):
    features, labels = labelled(clouds(100, 100, 10, dimension=40))
    expected = vf.separability(features, labels).distance
    assert_allclose(vf.separability(features * scale, labels).distance, expected, rtol=1e-6)


def test_a_tight_class_is_not_singular():
    first, second = clouds(50, 50)
    assert_array_equal(vf.separability(*labelled([first * 1e-8, second])).shrinkage, 0)


def test_constant_columns_change_nothing():
    features, labels = labelled(clouds(50, 3, 50))
    padded = vf.separability(np.c_[np.full(103, 0.1), features], labels)
    assert_allclose(padded.distance, vf.separability(features, labels).distance)
    assert_allclose(vf.separability(np.full((103, 2), 0.1), labels).distance, 0, atol=1e-12)


def test_ranking_is_the_separability_of_each_column():
    features, labels = labelled(clouds(40, 1, 70, 20, dimension=6))
    ranking, pairs = vf.rank_features(features, labels), np.triu_indices(4, 1)
    for column in range(6):
        alone = vf.separability(features[:, [column]], labels)
        assert ranking.distance[column] == pytest.approx(alone.distance[pairs].mean())
        assert ranking.error_bound[column] == pytest.approx(alone.error_bound[pairs].mean())
        assert_array_equal(ranking.shrinkage[:, column], alone.shrinkage)
    assert_array_equal(ranking.order, ranking.error_bound.argsort())


def test_ranking_from_useless_to_perfect():
    noise, labels = np.random.default_rng(0).standard_normal(700), np.arange(700) % 7 < 2
    columns = [np.full(700, 0.1), noise * (1 + labels), noise + 3 * labels, noise + 1e3 * labels]
    ranking = vf.rank_features(np.transpose([*columns, labels * 0.1]), labels)
    assert ranking.order.tolist() == [4, 3, 2, 1, 0]
    assert ranking.error_bound[0] == pytest.approx(0.5)
