"""Fourier descriptors of closed outlines.

Equations are those of Kasprzak, Okazaki and Seta, "A common feature representation scheme for
speech frames and image contours". F_k is harmonic k of x + iy as a function of arc length.
"""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from voxform import _checks
from voxform._arrays import Complex128, Float64, Int64
from voxform.features.polygons import MAX_POINTS, Contours, Polygons, as_points, map_polygons

_OVERSAMPLING = 4
_LEAST_FIRST_HARMONIC = 1e-9  # As a share of the perimeter.


def fourier_descriptors(
    contours: Contours,
    n_points: int = 64,
    *,
    kind: Literal["magnitude", "complex"] = "magnitude",
    rotation_invariant: bool | None = None,
) -> Float64:
    """Describe closed outlines by numbers that ignore position, size, direction and start point.

    Parameters
    ----------
    contours
        One outline of shape (points, 2) or (points, 1, 2), or a sequence or dict of them. An
        outline is the polygon through its points, which need not be evenly spaced.
    n_points
        The paper's N, from 4 to 1,048,576: the harmonics from −(N/2 − 1) to N/2 are kept.
    kind
        ``"magnitude"`` is equation 5, |F_k| / |F_1| for each k but 0 and 1. It ignores rotation
        and mirroring, so it suits objects that lie any way round.
        ``"complex"`` keeps the phase, so it tells b from d, and `contour_from_descriptors` draws
        it. It is the real and imaginary part of F_k for each k but 0, with the start point
        moved to make F_1 real, scaled to a norm of 1.
    rotation_invariant
        Whether ``"complex"`` first turns each outline to a standard angle; by default it does not.
        Magnitudes always ignore rotation.

    Returns
    -------
    ndarray
        Shape (d,) for one outline and (n, d) for many, in rising order of k. d is N − 2 for
        ``"magnitude"`` and 2(N − 1) for ``"complex"``.

    Examples
    --------
    >>> square = [(0, 0), (1, 0), (1, 1), (0, 1)]
    >>> vf.fourier_descriptors(square, 8).round(2).tolist()  # k = -3, -2, -1, 2, 3, 4
    [0.11, 0.0, 0.0, 0.0, 0.0, 0.0]
    >>> vf.fourier_descriptors([square, square], kind="complex").shape
    (2, 126)
    """
    n_points = _checks.integer("n_points", n_points, 4, MAX_POINTS)
    _checks.choice("kind", kind, ("magnitude", "complex"))
    _checks.choice("rotation_invariant", rotation_invariant, (None, True, False))
    if kind == "magnitude" and rotation_invariant is False:
        raise ValueError(
            "magnitudes always ignore rotation; for rotation_invariant=False, pass kind='complex'"
        )
    harmonics = _harmonics(n_points)

    def magnitudes(polygons: Polygons) -> Float64:
        sizes = np.abs(_coefficients(polygons, harmonics))
        return sizes[:, harmonics != 1] / sizes[:, harmonics == 1]

    def with_phase(polygons: Polygons) -> Float64:
        coefficients = _coefficients(polygons, harmonics)
        first = coefficients[:, harmonics == 1]
        if rotation_invariant:
            coefficients *= first.conj()
            coefficients *= _turns(_standard_start(coefficients, harmonics), harmonics - 1)
        else:
            coefficients *= _turns(-np.angle(first[:, 0]), harmonics)
        coefficients.imag[:, harmonics == 1] = 0
        parts = coefficients.view(np.float64)
        parts /= np.sqrt(np.vecdot(parts, parts))[:, None]
        return parts

    if kind == "magnitude":
        return map_polygons(contours, magnitudes, n_points - 2)
    return map_polygons(contours, with_phase, 2 * (n_points - 1))


def contour_from_descriptors(descriptors: ArrayLike, n_points: int = 256) -> Float64:
    """Draw the outlines that descriptors of the ``"complex"`` kind stand for.

    Parameters
    ----------
    descriptors
        Shape (d,) or (n, d), from `fourier_descriptors` with ``kind="complex"``. A class's mean,
        or a row rebuilt from ICA codes, serves as well. Magnitudes hold no phase, and cannot be
        drawn.
    n_points
        The number of points on each outline, from 3 to 1,048,576.

    Returns
    -------
    ndarray
        Shape (n_points, 2) or (n, n_points, 2): outlines centred on 0, of a radius near 1.

    Examples
    --------
    >>> descriptors = vf.fourier_descriptors([(0, 0), (4, 0), (4, 1), (0, 1)], kind="complex")
    >>> width, height = np.ptp(vf.contour_from_descriptors(descriptors), axis=0)
    >>> round(width / height)
    4
    """
    n_points = _checks.integer("n_points", n_points, 3, MAX_POINTS)
    given = _checks.real_array("descriptors", descriptors)
    rows = _checks.feature_matrix(given[None] if given.ndim == 1 else given, "descriptors")
    if rows.shape[1] % 2 or rows.shape[1] < 6 or _are_magnitudes(rows):
        raise ValueError(
            "descriptors must come from fourier_descriptors(..., kind='complex'); magnitudes hold "
            f"no phase, and cannot be drawn (got shape {given.shape})"
        )
    _checks.require_result_fits(16 * len(rows) * n_points, "pass fewer rows or a smaller n_points")
    coefficients = np.ascontiguousarray(rows, np.float64).view(np.complex128)
    harmonics = _harmonics(coefficients.shape[1] + 1)
    spectrum = np.zeros((len(rows), n_points), np.complex128)
    np.add.at(spectrum.T, harmonics % n_points, coefficients.T)
    outlines = as_points(np.fft.ifft(spectrum, norm="forward", out=spectrum))
    return outlines[0] if given.ndim == 1 else outlines


def _harmonics(n_points: int) -> Int64:
    """The k of equation 5, with 1 among them."""
    return np.concatenate([np.arange(-((n_points - 1) // 2), 0), np.arange(1, n_points // 2 + 1)])


def _are_magnitudes(rows: np.ndarray) -> bool:
    """Whether no value is negative, and the place of F_1's imaginary part does not hold 0."""
    first = rows.shape[1] // 4
    return bool(rows.size and rows.min() >= 0 and rows[:, 2 * first + 1].all())


def _coefficients(polygons: Polygons, harmonics: Int64) -> Complex128:
    """F_k of each polygon, run anticlockwise from some point, with a perimeter of 1.

    The paper transforms N samples, whose higher harmonics alias. We take at least 4N, and at least
    one for each edge, and truncate. One sample lies on the vertex farthest from the centroid, so
    the little aliasing that is left does not depend on the start point or the direction.
    """
    radii = np.abs(polygons.vertices - polygons.spread(polygons.centroids()))
    largest = np.maximum.reduceat(radii, polygons.starts)
    farthest = np.flatnonzero(radii == polygons.spread(largest))
    anchors = polygons.arc[farthest[farthest.searchsorted(polygons.starts)]]
    anchors -= polygons.arc[polygons.starts]

    least = np.maximum(polygons.n_edges, _OVERSAMPLING * (len(harmonics) + 1))
    sample_counts = 1 << np.ceil(np.log2(least)).astype(np.int64)
    coefficients = np.empty((len(least), len(harmonics)), np.complex128)
    for n_samples in set(sample_counts.tolist()):
        which = np.flatnonzero(sample_counts == n_samples)
        samples = polygons.sample(n_samples, which, anchors[which] * n_samples % 1)
        spectrum = np.fft.fft(samples, norm="forward", out=samples)
        signs = np.where(polygons.clockwise()[which], -1, 1)
        coefficients[which] = np.take_along_axis(spectrum, signs[:, None] * harmonics, axis=1)
    polygons.refuse(
        np.abs(coefficients[:, harmonics == 1][:, 0]) < _LEAST_FIRST_HARMONIC,
        "has no first harmonic to scale by, as when an outline goes round twice",
    )
    return coefficients


def _turns(angles: Float64, multiples: Int64) -> Complex128:
    """exp(i·angle·multiple), of shape (angles, multiples)."""
    return np.exp(1j * angles[:, None] * multiples)


def _standard_start(coefficients: Complex128, harmonics: Int64) -> Float64:
    """The shift τ of the start point that fixes the rotation, given that F_1 is real.

    Moving the start and turning the outline back leaves F_1 alone and turns F_k by (k − 1)τ.
    """
    multiples = harmonics - 1
    sizes = np.abs(coefficients) * (multiples != 0)
    strongest = sizes.argmax(axis=1)
    folds = multiples[strongest]
    starts = -np.angle(coefficients[np.arange(len(folds)), strongest]) / folds
    votes = coefficients * sizes * _turns(starts, multiples) * (1 - 1j)
    for fold in set(np.abs(folds).tolist()):
        which = np.abs(folds) == fold
        shifts = 2 * np.pi * np.arange(fold) / fold
        starts[which] += shifts[(votes[which] @ _turns(shifts, multiples).T).real.argmax(axis=1)]
    return starts
