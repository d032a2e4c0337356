import pickle

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.spatial.distance import cdist

import voxform as vf
from support.labelled_folders import word_folder
from voxform.experiments import bounds, published
from voxform.experiments.criteria import indirect_criteria
from voxform.experiments.results import row_of
from voxform.experiments.synthetic_shapes import synthetic_shapes


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    return word_folder(tmp_path_factory.mktemp("data") / "words")


def test_criteria_of_an_estimator_whose_faults_are_known():
    truth = np.repeat([[0.0, 1], [1, 1], [0, 1]], 1000, axis=0)
    lagging = lfilter([0.05], [1, -0.95], truth, axis=0) + np.array([0, 0.3])
    estimates = lagging + np.random.default_rng(0).normal(0, 0.001, (50, 3000, 2))
    scores = indirect_criteria(estimates, truth, [np.arange(0, 3000, 50)] * 50)
    assert scores["bias"] == pytest.approx(0.3, rel=1e-3)
    assert scores["variance"] == pytest.approx(2e-6, rel=0.05)
    assert scores["adaptation_ms"] == pytest.approx(np.log(0.2) / np.log(0.95) / 10, abs=0.1)
    assert scores["pulse_sensitivity"] == pytest.approx(0.002, rel=0.1)


def test_sign_split_of_a_laplace_residual_has_its_closed_form(monkeypatch):
    monkeypatch.setattr(bounds, "FRAME_LENGTH", 100_000)
    residual = np.random.default_rng(0).laplace(size=200_000)
    assert bounds._sign_split_bound(residual) == pytest.approx(0.5 * np.exp(-0.5), abs=0.005)


def test_ranking_counts_near_scores_as_ties():
    assert bounds.ranking({"A": 2, "C": 1, "B": 1.01}) == "B ≈ C < A"


def test_bounds_table_is_the_trackers_mean(words):
    result = pickle.loads(pickle.dumps(vf.bounds_experiment(words)))
    lines = (words / "labels.csv").read_text().splitlines()
    signals = [vf.load_audio(words / row.split(",")[0], 10000)[0] for row in lines if ",ou," in row]
    means = [np.nanmean(vf.track_ar(x, 10, "ciqc", preemphasis=1).error_bound) for x in signals]
    assert row_of(result.tables["table1"], "ou")["ciqc"] == pytest.approx(np.mean(means), abs=0.002)
    weighted, plain = (
        row_of(result.tables["criteria"], "impulses", n) for n in ("rtqc", "no weights")
    )
    assert weighted["pulse_sensitivity"] < plain["pulse_sensitivity"]
    assert len(result.words[1].reference.positions) == len(result.words[1].signal) - 59


def test_speech_codes_are_a_rotation_of_pca(words):
    tables = vf.speech_experiment(words).tables
    ratios = dict(zip(tables["likeness"]["features"], tables["likeness"]["ratio"], strict=True))
    assert ratios["ICA, 12 sources"] == pytest.approx(ratios["PCA, 12 sources"])
    assert ratios["ICA, 31 sources"] == pytest.approx(ratios["spectrogram less each frame's mean"])
    noise = [row_of(tables["bases"], size, "white noise")["similarity"] for size in (31, 12)]
    assert noise[0] > 0.9 > noise[1]
    assert row_of(tables["recognition"], "word_features")["templates"] == 0


def test_shape_scores_come_from_unseen_writers():
    shapes = synthetic_shapes()
    moments = vf.second_order_moments(shapes.items)
    odd = np.isin(shapes.groups, np.unique(shapes.groups)[1::2])
    hits = [
        shapes.labels[~half][cdist(moments[half], moments[~half]).argmin(axis=1)]
        == shapes.labels[half]
        for half in (odd, ~odd)
    ]
    result = vf.shapes_experiment()
    row = row_of(result.tables["table1"], "second-order moments")
    assert row["accuracy"] == pytest.approx(np.mean(hits))
    assert "synthetic" in result.source


@pytest.mark.parametrize("name", ["bounds", "speech", "shapes"])
def test_columns_need_data(name):
    with pytest.raises(ValueError, match="need a data folder"):
        getattr(vf, f"{name}_experiment")(label="digit")


@pytest.mark.release
@pytest.mark.parametrize(("name", "kind"), [("hillenbrand", 0), ("fsdd", 1), ("digits-az", 1)])
def test_quadratic_bounds_are_near_the_papers(data, name, kind):
    summary = vf.bounds_experiment(data / name).tables["summary"]
    for classifier in ("ciqc", "rtqc"):
        expected = published.mean_bounds(classifier)[kind]
        assert row_of(summary, classifier)["error_bound"] == pytest.approx(expected, abs=0.06)
