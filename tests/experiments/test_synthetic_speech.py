import numpy as np
import pytest

from voxform.experiments.synthetic_speech import synthetic_speech

TARGETS = [[700, 1200, 2500], [300, 2200, 2900]]


def test_the_coefficients_have_the_resonances():
    speech = synthetic_speech(TARGETS, [60, 90, 120], sample_rate=10000)
    poles = np.roots(np.append(1, -speech.coefficients[-1]))
    poles = np.array(sorted(poles[poles.imag > 0], key=np.angle))
    np.testing.assert_allclose(np.angle(poles) * 10000 / (2 * np.pi), TARGETS[-1])
    np.testing.assert_allclose(-np.log(np.abs(poles)) * 10000 / np.pi, [60, 90, 120])


@pytest.mark.parametrize("source", ["lf", "rosenberg", "klatt", "impulse"])
def test_the_true_inverse_filter_leaves_a_pulse_at_each_closure(source):
    speech = synthetic_speech(TARGETS, pitch=[100, 140], source=source, snr_db=None)
    past = np.lib.stride_tricks.sliding_window_view(np.pad(speech.signal, (6, 0)), 6)[:-1, ::-1]
    residual = speech.signal - np.sum(speech.coefficients * past, axis=1)
    for closure in speech.pulse_times[1:-1] * speech.sample_rate:
        start = round(closure) - 40
        assert start + residual[start : start + 80].argmin() == pytest.approx(closure, abs=3)
    assert len(speech.pulse_times) == pytest.approx(120 * 0.4, abs=1)


def test_noise_has_the_level_asked_for():
    clean, noisy = (synthetic_speech(TARGETS, snr_db=snr).signal for snr in (None, 20))
    assert np.std(noisy - clean) / clean.std() == pytest.approx(0.1, rel=0.05)


@pytest.mark.parametrize(
    "arguments", [{"frequencies": [9000]}, {"pitch": 0}, {"duration": 1e4}, {"source": "saw"}]
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        synthetic_speech(**{"frequencies": TARGETS} | arguments)
