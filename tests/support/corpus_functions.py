"""Functions for run_corpus that other processes can import."""

import os
import signal
import time
from pathlib import Path

import numpy as np

import voxform as vf


def loudness(path, power=2):
    samples, sample_rate = vf.load_audio(path)
    return {"seconds": len(samples) / sample_rate, "level": np.mean(np.abs(samples) ** power)}


def two_blocks(path, trap):
    """Halfway through 005.wav, if the file `trap` exists, remove it and do as it says."""
    samples = vf.load_audio(path)[0]
    yield {"sample": samples[:1000]}
    if path.name == "005.wav" and Path(trap).exists():
        action = Path(trap).read_text()
        Path(trap).unlink()
        if action == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        while True:
            time.sleep(0.01)
            yield {"sample": samples[:1]}
    yield {"sample": samples[1000:]}
