"""Experiments and plots.

An experiment's time includes reading its files, and a plot's includes making its PNG file.
"""

import tempfile
from collections.abc import Iterator
from functools import partial

import numpy as np

import voxform as vf
from bench.harness import Case, data_folder
from voxform.experiments.synthetic_speech import synthetic_speech

SETS = {"bounds": "hillenbrand", "speech": "fsdd", "shapes": "letters"}


def drawn(plot, *arguments) -> bytes:
    return vf.plot.png_bytes(plot(*arguments, ax=vf.plot.new_axes()))


def cases() -> Iterator[Case]:
    for name, data in SETS.items():
        experiment = partial(getattr(vf, f"{name}_experiment"), data_folder() / data)
        yield Case(f"{name}_experiment", data, experiment, slow=True)
    with tempfile.TemporaryDirectory() as folder:
        report = partial(vf.plot.write_report, vf.shapes_experiment(), folder)
        yield Case("plot.write_report", "synthetic shapes", report)

    second = synthetic_speech([500, 1500, 2500, 3500], duration=1).signal
    for name, signal in {"1 s": second, "5 min": np.tile(second, 300)}.items():
        arguments = vf.formants(signal, 16000), signal, 16000
        yield Case("plot.formant_tracks", name, partial(drawn, vf.plot.formant_tracks, *arguments))
    for count in (100, 10_000):
        tokens = *np.random.default_rng(0).uniform(300, 2000, (2, count)), np.arange(count) % 12
        chart = partial(drawn, vf.plot.vowel_chart, *tokens)
        yield Case("plot.vowel_chart", f"{count:,} tokens", chart)
