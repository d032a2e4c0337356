"""Draws formants.png, beside this file."""

from pathlib import Path

import numpy as np

import voxform as vf
from voxform.experiments.synthetic_speech import synthetic_speech

RATE = 16000
WORDS = [
    ([[750, 1200, 2550, 3500, 4500], [330, 2150, 2800, 3600, 4600]], 115),
    ([[520, 850, 2500, 3400, 4400], [400, 1950, 2550, 3500, 4500]], 105),
    ([[900, 1600, 2950, 4100, 5200], [430, 1000, 2800, 4000, 5100]], 230),
]

pause = np.zeros(RATE // 10)
words = [synthetic_speech(formants, pitch=pitch).signal for formants, pitch in WORDS]
signal = np.concatenate([pause, *(part for word in words for part in (word, pause))])
signal += np.random.default_rng(0).normal(scale=3e-4, size=len(signal))
ax = vf.plot.formant_tracks(vf.formants(signal, RATE), signal, RATE, ax=vf.plot.new_axes(8, 2.2))
Path(__file__).with_name("formants.png").write_bytes(vf.plot.png_bytes(ax))
