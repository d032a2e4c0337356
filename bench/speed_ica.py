"""ICA, PCA and judging features.

ICA unmixes Laplace sources. scikit-learn's FastICA has `whiten_solver="eigh"` and its default
tolerance, which is looser than ours; in the paper's orientation it is given the transposed data.
Classes are Gaussian clouds of equal size.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA, FastICA
from sklearn.feature_selection import f_classif
from sklearn.metrics import davies_bouldin_score

import voxform as vf
from bench.harness import Case
from voxform.sklearn import BhattacharyyaSelector, DescriptorTransformer, ICATransformer


def mixture(n_samples: int, n_sources: int, n_mixtures: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    sources = rng.laplace(size=(n_samples, n_sources))
    return (sources @ rng.standard_normal((n_sources, n_mixtures))).astype(np.float32)


def peer_ica(n_components: int) -> FastICA:
    return FastICA(n_components, whiten_solver="eigh", random_state=0)


def basis_cases(n_rows: int, width: int, target: float | None) -> Iterator[Case]:
    features = mixture(n_rows, width, width)
    size = f"{n_rows:,} × {width} float32"
    fit, peer = partial(vf.fit_ica, features, independent="coefficients"), peer_ica(width)
    yield Case("`fit_ica`", size, fit, "scikit-learn", partial(peer.fit, features), target)
    turned = np.ascontiguousarray(features.T)
    yield Case(
        "`fit_ica`, the paper's orientation",
        f"{width} × {n_rows:,} float32",
        partial(vf.fit_ica, turned, width, independent="basis"),
        "scikit-learn",
        partial(peer.fit, turned.T),
    )
    estimator = ICATransformer(independent="coefficients")
    for call, ours, theirs in (
        ("`ICATransformer.fit`", estimator.fit, peer.fit),
        ("`fit_pca`", vf.fit_pca, PCA().fit),
        ("`ICABasis.transform`", fit().transform, peer.fit(features).transform),
        ("`ICABasis.inverse_transform`", fit().inverse_transform, peer.inverse_transform),
    ):
        yield Case(call, size, partial(ours, features), "scikit-learn", partial(theirs, features))
    with tempfile.TemporaryDirectory() as folder:
        path, basis = Path(folder) / "basis.npz", fit()
        basis.save(path)
        yield Case("`ICABasis.save`", f"{width} × {width}", partial(basis.save, path))
        yield Case("`ICABasis.load`", f"{width} × {width}", partial(vf.ICABasis.load, path))


def class_cases(n_rows: int, width: int, n_classes: int) -> Iterator[Case]:
    rng = np.random.default_rng(0)
    labels = np.arange(n_rows) % n_classes
    features = rng.standard_normal((n_rows, width)) + rng.random((n_classes, width))[labels]
    size = f"{n_rows:,} × {width}, {n_classes} classes"
    for call, ours, peer_name, peer in (
        ("`compactness`", vf.compactness, "`davies_bouldin_score`", davies_bouldin_score),
        ("`separability`", vf.separability, "", None),
        ("`rank_features`", vf.rank_features, "`f_classif` (means only)", f_classif),
        ("`BhattacharyyaSelector.fit`", BhattacharyyaSelector().fit, "", None),
    ):
        theirs = peer and partial(peer, features, labels)
        yield Case(call, size, partial(ours, features, labels), peer_name, theirs)


def cases() -> Iterator[Case]:
    yield from basis_cases(1000, 8, None)
    yield from basis_cases(100_000, 24, 2)
    yield from class_cases(300, 8, 3)
    yield from class_cases(100_000, 24, 50)
    outlines = list(np.random.default_rng(0).random((500, 100, 2)))
    transform = partial(DescriptorTransformer().transform, outlines)
    yield Case("`DescriptorTransformer`", "500 outlines of 100 points", transform)
