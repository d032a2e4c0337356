import matplotlib
import numpy as np
import pytest

import voxform as vf
from voxform import plot
from voxform.experiments.synthetic_speech import synthetic_speech

AWKWARD = [r"$\nosuch$", "_hidden", "two\nlines\udcff"]
SHOWN = [r"$\nosuch$", "_hidden", "two lines "]


def test_spectrogram_puts_a_tone_at_its_time_and_frequency():
    time = np.arange(600 * 8000) / 8000
    signal = np.sin(2 * np.pi * 1500 * time) * (abs(time - 400) < 1)
    (image,) = plot.spectrogram(signal, 8000, max_frequency=3000, ax=plot.new_axes()).images
    values, (left, right, bottom, top) = image.get_array(), image.get_extent()
    row, column = np.unravel_index(values.argmax(), values.shape)
    assert values.shape[1] <= 2000
    assert left + (column + 0.5) / values.shape[1] * (right - left) == pytest.approx(400, abs=1)
    assert bottom + (row + 0.5) / values.shape[0] * (top - bottom) == pytest.approx(1500, abs=1)


@pytest.mark.parametrize(
    "signal", [synthetic_speech([500, 1500, 2500, 3500]).signal, np.zeros(4000), np.zeros(0)]
)
def test_formant_tracks(signal):
    formants, ax = vf.formants(signal, 16000), plot.new_axes()
    assert plot.formant_tracks(formants, signal, 16000, ax=ax) is ax
    np.testing.assert_array_equal([line.get_ydata() for line in ax.lines], formants.frequencies.T)
    assert plot.png_bytes(ax).startswith(b"\x89PNG")


def test_vowel_chart():
    f1, f2 = [290, 310, 300, 300, np.nan, 700, 500], [2000, 2000, 1900, 2100, 50, 1200, 900]
    ax = plot.vowel_chart(f1, f2, [AWKWARD[0]] * 5 + AWKWARD[1:], ax=plot.new_axes())
    plot.vowel_chart([], [], ax=ax)
    assert ax.xaxis_inverted()
    assert ax.yaxis_inverted()
    assert [text.get_text() for text in ax.texts] == SHOWN
    (ellipse,) = ax.patches
    assert ellipse.center == ax.texts[0].get_position() == (2000, 300)
    assert ellipse.height / 2 == pytest.approx(np.std(f2[:4], ddof=1))
    assert plot.png_bytes(ax)


def test_track_plots():
    noise = np.random.default_rng(0).standard_normal(1000)
    track = vf.track_ar(noise, hop=10)
    ax = plot.bound_trajectories(dict.fromkeys(AWKWARD, track), sample_rate=100, ax=plot.new_axes())
    assert [text.get_text() for text in ax.get_legend().texts] == SHOWN
    np.testing.assert_array_equal(
        ax.lines[0].get_data(), [track.positions / 100, track.error_bound]
    )
    assert plot.png_bytes(ax)
    mean, covariance, total = plot.distance_terms(track, ax=plot.new_axes()).lines
    np.testing.assert_array_equal(mean.get_ydata() + covariance.get_ydata(), total.get_ydata())
    models = {"track": track, "LPC": vf.lpc(noise, 10, 50)}
    ax = plot.coefficient_trajectories(models, lag=2, ax=plot.new_axes())
    for line, model in zip(ax.lines, models.values(), strict=True):
        np.testing.assert_array_equal(line.get_ydata(), model.coefficients[:, 1])
    with pytest.raises(ValueError, match="one signal"):
        plot.distance_terms(vf.track_ar(noise.reshape(2, -1)), ax=plot.new_axes())


def test_outline_names_stay_text_even_under_tex():
    ax = plot.new_axes()
    with matplotlib.rc_context({"text.usetex": True}):
        plot.outline_grid({name: [[(0, 0), (9, 0), (0, 3)]] for name in AWKWARD}, ax=ax)
    labels = ax.get_xticklabels()
    assert [label.get_text() for label in labels] == SHOWN
    assert not any(label.get_usetex() or label.get_parse_math() for label in labels)


def test_basis_vectors_are_columns_in_order_of_their_peaks():
    basis = vf.fit_pca(np.r_[np.diag([1, 3, 2]), -np.diag([1, 3, 2])])
    drawn = plot.basis_vectors(basis, ax=plot.new_axes()).images[0].get_array()
    np.testing.assert_allclose(drawn, np.eye(3), atol=1e-12)
