"""Prints how well `fit_ica` finds known sources, and how often it converges on real features."""

import itertools
import warnings

import numpy as np
from sklearn.decomposition import FastICA

import voxform as vf
from bench.harness import data_folder

ORIENTATIONS = ("coefficients", "basis")
SEEDS = range(20)


def worst_correlation(independent: str, n_samples: int, n_sources: int, seed: int) -> float:
    rng = np.random.default_rng(seed)
    sources = rng.laplace(size=(n_sources, n_samples))
    mixtures = (rng.standard_normal((n_sources, n_sources)) @ sources).astype(np.float32)
    if independent == "basis":
        found = vf.fit_ica(mixtures, n_sources, independent=independent).components
    else:
        found = vf.fit_ica(mixtures.T, independent=independent).transform(mixtures.T).T
    return abs(np.corrcoef(sources, found)[:n_sources, n_sources:]).max(axis=1).min()


def real_features() -> list[np.ndarray]:
    """Each digits-az speaker's log-mel frames, and each alphabet's descriptors."""
    speakers: dict[str, list[np.ndarray]] = {}
    for path in sorted((data_folder() / "digits-az" / "audio").iterdir()):
        audio = vf.load_audio(path)
        frames = vf.mel_spectrogram(*audio, log=True)[vf.select_frames(*audio)]
        speakers.setdefault(path.stem.split("_")[1], []).append(frames)
    sets = [np.vstack(frames) for frames in speakers.values()]
    for alphabet in sorted(path for path in (data_folder() / "letters").iterdir() if path.is_dir()):
        sets.append(vf.fourier_descriptors(map(vf.load_contour, sorted(alphabet.glob("*.png")))))
    return sets


def main() -> None:
    print("| Sources × samples | coefficients | basis |\n|---|--:|--:|")
    for n_sources, n_samples in ((4, 2000), (24, 10_000), (24, 100_000)):
        cells = [
            f"{min(worst_correlation(way, n_samples, n_sources, seed) for seed in SEEDS):.4f}"
            for way in ORIENTATIONS
        ]
        print(f"| {n_sources} × {n_samples:,} | {' | '.join(cells)} |")

    sets = real_features()
    warnings.simplefilter("ignore")
    print(f"\nConverged, of {len(sets)} sets\n")
    print("| Orientation | Components | voxform | scikit-learn |\n|---|---|--:|--:|")
    for way, wanted in itertools.product(ORIENTATIONS, (None, 12)):
        ours = theirs = 0
        for features in sets:
            basis = vf.fit_ica(features, wanted, independent=way)
            peer = FastICA(len(basis.components), random_state=0)
            ours += basis.converged
            theirs += peer.fit(features.T if way == "basis" else features).n_iter_ < peer.max_iter
        print(f"| {way} | {wanted or 'default'} | {ours} | {theirs} |")


if __name__ == "__main__":
    main()
