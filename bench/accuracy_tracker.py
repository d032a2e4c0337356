"""Prints the tracker's errors over those of plain RLS: the tables of docs/estimator.md."""

import numpy as np
from scipy.signal import lfilter

import voxform as vf
from bench.harness import data_folder
from bench.peers_rls import numba_rls
from voxform.experiments.synthetic_ar import jumping_ar

FACTORS = 1 - np.geomspace(0.1, 0.0005, 24)
SEEDS = range(1000, 1020)  # The estimator's constants were chosen on other seeds.


def errors(truth, estimates):
    distances = np.linalg.norm(estimates - truth.coefficients, axis=1)[200:]
    return distances.mean(), np.sqrt((distances**2).mean())


def main():
    print("| Signal | Mean distance | Range over seeds | RMS distance |\n|---|--:|--:|--:|")
    for name, jump_every, pulse_height in (
        ("Jumps every 1,000 samples, noise and pulses 30 times as large", 1000, 30),
        ("Jumps every 1,000 samples, noise alone", 1000, 0),
        ("Jumps every 5,000 samples, noise alone", 5000, 0),
    ):
        ratios = []
        for seed in SEEDS:
            truth = jumping_ar(30_000, jump_every=jump_every, pulse_height=pulse_height, seed=seed)
            plain = [errors(truth, numba_rls(truth.signal, 10, f)[0]) for f in FACTORS]
            ratios.append(errors(truth, vf.track_ar(truth.signal).coefficients) / np.min(plain, 0))
        mean, rms = np.transpose(ratios)
        spread = f"{mean.min():.2f} to {mean.max():.2f}"
        print(f"| {name} | {mean.mean():.2f} | {spread} | {rms.mean():.2f} |")

    print("\n| Speech | Order | Median MAR |\n|---|--:|--:|")
    for corpus, order in (("fsdd", 10), ("fsdd", 40), ("hillenbrand", 18), ("digits-az", 18)):
        ratios = []
        for path in sorted((data_folder() / corpus / "audio").iterdir()):
            signal = lfilter([1, -0.97], 1, np.trim_zeros(vf.load_audio(path)[0]))
            plain = np.abs(numba_rls(signal, order, 0.99)[1]).mean()
            ratios.append(vf.track_ar(signal, order, hop=1000).mar / plain)
        print(f"| {corpus} | {order} | {np.nanmedian(ratios):.3f} |")


if __name__ == "__main__":
    main()
