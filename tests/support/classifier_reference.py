"""The frame classifiers as docs/classifiers.md states them, in slow NumPy."""

from typing import NamedTuple

import numpy as np


class Classes(NamedTuple):
    priors: np.ndarray
    means: np.ndarray
    covariances: np.ndarray


def estimate(frame, labels, n_classes):
    groups = [frame[labels == k] for k in range(n_classes)]
    ridge = np.diag(1e-3 * frame.var(axis=0))
    return Classes(
        np.array([len(group) / len(frame) for group in groups]),
        np.array([group.mean(axis=0) for group in groups]),
        np.array([np.cov(group.T, bias=True) + ridge for group in groups]),
    )


def assign(frame, classes, method):
    gaps = frame - classes.means[:, None]
    if method == "ceuc":
        return (gaps**2).sum(axis=-1).argmin(axis=0)
    distances = (gaps @ np.linalg.inv(classes.covariances) * gaps).sum(axis=-1)
    offsets = np.linalg.slogdet(classes.covariances)[1] - 2 * np.log(classes.priors)
    return (distances + offsets[:, None]).argmin(axis=0)


def large_enough(labels, n_classes, least):
    return np.bincount(labels, minlength=n_classes).min() >= least


def settle(frame, labels, n_classes, method, least):
    while True:
        classes = estimate(frame, labels, n_classes)
        moved = assign(frame, classes, method)
        if not large_enough(moved, n_classes, least) or (moved == labels).all():
            return labels, classes
        labels = moved
        if method == "rtqc":
            return labels, classes


def shells(frame, n_classes, least):
    radii = ((frame - frame.mean(axis=0)) ** 2 / frame.var(axis=0)).sum(axis=1)
    border = frame.shape[1] + 1.25 * np.sqrt(frame.shape[1])
    labels, moved = np.zeros(len(frame), int), False
    for k in range(n_classes - 1, 0, -1):
        low, high, fewest = 0, np.inf, (labels > 0).sum() + least
        while not fewest <= (outside := (radii > border).sum()) <= len(frame) - k * least:
            low, high = (low, border) if outside < fewest else (border, high)
            border, moved = min((low + high) / 2, 2 * border), True
        labels += radii > border
        border /= 2
    return labels, moved


def clusters(frame, n_classes, least):
    labels = np.zeros(len(frame), int)
    for count in range(1, n_classes):
        classes = estimate(frame, labels, count)
        sizes = np.bincount(labels)
        scatter = (sizes * (sizes >= 2 * least))[:, None] * classes.covariances.diagonal(0, 1, 2)
        k, feature = np.unravel_index(scatter.argmax(), scatter.shape)
        labels[(labels == k) & (frame[:, feature] > classes.means[k, feature])] = count
        if not large_enough(labels, count + 1, least):
            return None
        labels, _ = settle(frame, labels, count + 1, "ceuc", least)
    return labels


def seed(frame, n_classes, least):
    def cost(labels):
        priors, _, covariances = estimate(frame, labels, n_classes)
        return priors @ (np.linalg.slogdet(covariances)[1] - 2 * np.log(priors))

    by_spread, moved = shells(frame, n_classes, least)
    if (frame.shape[1], n_classes) == (1, 2) and not moved:
        return by_spread
    by_mean = clusters(frame, n_classes, least)
    return by_spread if by_mean is None else min(by_spread, by_mean, key=cost)


def learn(frame, previous, method, n_classes=2, least=6):
    """Returns the frame's labels, its classes, and whether it was reseeded."""
    labels = None if previous is None else assign(frame, previous, method)
    reseeded = labels is None or not large_enough(labels, n_classes, least)
    if reseeded:
        labels = seed(frame, n_classes, least)
    return *settle(frame, labels, n_classes, method, least), reseeded
