import io
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import voxform as vf
from support.corpora import outputs, voxform, write_clip, write_corpus


def test_a_long_file_in_blocks_equals_one_call():
    signal, _ = vf.load_audio(write_clip("a.wav", seconds=40))
    out = voxform("track", "a.wav", "-o", "a.npz", "--order", "12", "--preemphasis", "1").out
    expected = vf.track_ar(signal, order=12, preemphasis=1, hop=160)
    with np.load("a.npz") as track:
        np.testing.assert_allclose(np.diff(track["time"]), 0.01)
        for name in ("coefficients", "variance", "forgetting", "error_bound", "outlier_prior"):
            np.testing.assert_array_equal(track[name], getattr(expected, name))
    printed = [
        float(re.search(rf"{name} +([\d.e-]+)", out)[1]) for name in ("MAR", "bound", "outliers")
    ]
    figures = [expected.mar, np.nanmean(expected.error_bound), 100 * expected.outlier.mean()]
    np.testing.assert_allclose(printed, figures, rtol=0.02)
    assert "real time" in out


def test_every_sample_as_csv():
    signal, _ = vf.load_audio(write_clip("a.wav", 0.05))
    arguments = ("--hop", "1", "--classifier", "none", "--forgetting", "0.99", "-o", "-")
    table = pd.read_csv(io.StringIO(voxform("track", "a.wav", *arguments).out))
    expected = vf.track_ar(signal, classifier=None, forgetting=0.99)
    np.testing.assert_allclose(table.loc[:, "a1":"a10"], expected.coefficients)
    np.testing.assert_allclose(table.residual, expected.residual)


def test_a_clip_in_a_group_gets_the_same_output_as_alone():
    paths = [*write_corpus("in", 24), write_clip("in/speaker0/001.wav", sample_rate=8000)]
    voxform("track", "in", "-o", "out", "--format", "csv", "-j", "1")
    for path in paths:
        alone = voxform("track", path, "-o", "-").out
        assert (
            outputs("out")[path.relative_to("in").with_suffix(".csv").as_posix()] == alone.encode()
        )


def test_a_summary_row_for_each_file():
    paths = sorted(write_corpus("in", 9))
    table = pd.read_csv(io.StringIO(voxform("track", "in", "--summary").out))
    np.testing.assert_allclose(table.mar, [vf.track_ar(vf.load_audio(p)[0]).mar for p in paths])


@pytest.mark.parametrize("output", ["a.npz", "a.csv"])
def test_memory_does_not_grow_with_the_length(output):
    def peak(seconds):
        write_clip("a.wav", seconds)
        tracemalloc.start()
        try:
            assert voxform("track", "a.wav", "--hop", "16", "-o", output).status == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(240) < 1.2 * peak(80)


def test_real_speech(data):
    table = pd.read_csv(io.StringIO(voxform("track", data / "arctic-gci", "--summary").out))
    assert len(table) == 50
    assert table.mar.between(1e-4, 0.05).all()
    assert table.mean_bound.between(0.05, 0.4).all()
