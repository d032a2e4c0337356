"""Outlines and images whose geometry is known."""

import numpy as np

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)


def as_complex(outline):
    return np.asarray(outline) @ np.array([1, 1j])


def as_outline(positions):
    return np.stack([positions.real, positions.imag], axis=-1)


def blob(seed, n_points=150):
    """A smooth anticlockwise outline with no symmetry, unevenly sampled."""
    rng = np.random.default_rng(seed)
    angles = np.sort(rng.uniform(0, 2 * np.pi, n_points))
    waves = np.cos(np.outer(angles, np.arange(1, 7)) + rng.uniform(0, 7, 6))
    return as_outline(np.exp(waves @ rng.uniform(0.05, 0.2, 6) + 1j * angles))


def signed_area(outline):
    x, y = outline.T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def flag_mask():
    """A shape that every flip and turn changes: a pole with a flag at its top right."""
    mask = np.zeros((40, 50), bool)
    mask[5:35, 10:14] = mask[5:15, 14:40] = True
    return mask


def assert_same_points(first, second, tolerance=1e-6):
    """The two outlines hold the same points in the same order, from any start."""
    assert first.shape == second.shape
    start = np.abs(second - first[0]).sum(axis=1).argmin()
    np.testing.assert_allclose(first, np.roll(second, -start, axis=0), atol=tolerance)
