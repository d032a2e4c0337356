from dataclasses import dataclass

import numpy as np
import pytest
from scipy import linalg, signal

from voxform.ar.model import ARModel


@dataclass(frozen=True, repr=False, eq=False)
class Models(ARModel):
    coefficients: np.ndarray
    variance: np.ndarray


def models(coefficients):
    coefficients = np.asarray(coefficients, dtype=float)
    return Models(coefficients, np.full(coefficients.shape[:-1], 2.0))


def from_reflections(reflections):
    a = np.zeros(0)
    for k in reflections:
        a = np.append(a - k * a[::-1], k)
    return a


def stable_models(order, count=11):
    reflections = np.random.default_rng(order).uniform(-1, 1, (count, order))
    reflections *= 0.9 / np.sqrt(np.arange(1, order + 1))
    return models([from_reflections(row) for row in reflections]), reflections


@pytest.mark.parametrize("order", [1, 2, 3, 10, 19, 64, 200])
def test_poles_are_the_companion_eigenvalues(order, vector_path):
    model, _ = stable_models(order)
    for poles, polynomial in zip(model.poles(), model.polynomial, strict=True):
        expected = linalg.eigvals(linalg.companion(polynomial))
        expected = expected[np.lexsort((expected.real, np.angle(expected)))]
        np.testing.assert_allclose(poles, expected, atol=1e-9)


@pytest.mark.parametrize(
    "poles",
    [[0, 0, 0], [0, 0, 0.5], [0.9, 0.9, 0.9], [1, 1, -1], [1e-8, 1, 1e8], [-1j, 0, 1j]],
)
def test_awkward_poles(poles):
    found = models([-np.poly(poles)[1:].real]).poles()[0]
    np.testing.assert_allclose(np.poly(found), np.poly(poles), rtol=1e-7, atol=1e-7)


def test_poles_of_a_model_do_not_depend_on_the_others(vector_path):
    model, _ = stable_models(12, count=700)
    np.testing.assert_array_equal(
        model.poles(workers=2)[3::5], models(model.coefficients[3::5]).poles(workers=1)
    )


@pytest.mark.parametrize("order", [1, 2, 9, 64])
def test_reflection_coefficients_undo_the_step_up_recursion(order):
    model, reflections = stable_models(order)
    np.testing.assert_allclose(model.reflection_coefficients(), reflections, atol=1e-10)


@pytest.mark.parametrize("order", [1, 2, 9, 10, 64])
def test_line_spectral_frequencies_are_where_the_all_pass_phase_is_a_multiple_of_pi(order):
    model, _ = stable_models(order)
    for angles, polynomial in zip(model.line_spectral_frequencies(), model.polynomial, strict=True):
        response = signal.freqz(np.append(0, polynomial[::-1]), polynomial, angles)[1]
        np.testing.assert_allclose(response, (-1.0) ** np.arange(1, order + 1), atol=1e-6)
        assert (np.diff(angles, prepend=0, append=np.pi) > 0).all()


def test_unstable_models_have_no_line_spectral_frequencies():
    angles = models([[0.5, 1.0], [0.0, 0.0], [2.5, -0.5]]).line_spectral_frequencies()
    np.testing.assert_allclose(angles, [[np.nan] * 2, [np.pi / 3, 2 * np.pi / 3], [np.nan] * 2])


def test_envelope_and_cepstra_match_the_frequency_response():
    model, _ = stable_models(6)
    hertz = np.fft.rfftfreq(8192, 1 / 16000)
    power = [2 * abs(signal.freqz(1, p, hertz, fs=16000)[1]) ** 2 for p in model.polynomial]
    np.testing.assert_allclose(model.envelope(hertz, 16000), power, rtol=1e-9)
    cepstra = np.fft.irfft(np.log(power))[:, :20]
    cepstra[:, 0] /= 2
    np.testing.assert_allclose(model.cepstra(20), cepstra, atol=1e-8)


@pytest.mark.parametrize("shape", [(0, 4), (2, 0, 4), (2, 3, 4)])
def test_leading_axes_are_kept(shape):
    model = models(np.zeros(shape))
    assert model.poles().shape == model.reflection_coefficients().shape == shape
    assert model.line_spectral_frequencies().shape == shape
    assert model.cepstra().shape == model.polynomial.shape == (*shape[:-1], 5)
    assert model.envelope([0, 100], 8000).shape == (*shape[:-1], 2)


def test_results_past_the_limit_are_refused():
    model = Models(np.broadcast_to(0.0, (10**9, 4)), np.broadcast_to(1.0, 10**9))
    for call in (model.poles, model.cepstra, lambda: model.envelope([0], 8000)):
        with pytest.raises(ValueError, match="larger hop"):
            call()
