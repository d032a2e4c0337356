"""Equations 1 to 3 of Kasprzak, Okazaki and Seta, on blocks of frames that stay in the cache.

Each frame is computed alone, with one matrix-vector product where a matrix product would round a
row by its place in the block. So a frame has the same bits in any batch, chunk or hop.
"""

import dataclasses
import math
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from voxform import _checks
from voxform._arrays import Floats
from voxform.features import filterbanks
from voxform.features.settings import Settings, resolve

Stage: TypeAlias = Literal["energy", "power", "mel", "log_mel", "cepstra"]

_BLOCK_BYTES = 1 << 17
_BAND_WEIGHTS = 4096  # Fewer weights than this are not worth a product of their own.


class Analyser:
    """The constants of one setting and one type of sample. It never changes, so threads share it."""

    def __init__(self, settings: Settings, dtype: np.dtype[np.floating[Any]]) -> None:
        self.settings = settings
        self.dtype = dtype
        self._length = settings.framing.length
        widest = max(settings.n_fft, settings.framing.hop) * dtype.itemsize
        self._block_rows = max(1, _BLOCK_BYTES // widest)
        self._log_unit = 10 / math.log(10) if settings.decibels else 1.0
        # NumPy keeps a float32 FFT in float32 only if it scales it, so ours always divides by n_fft.
        gain = settings.input_scale * (1 if settings.divide_by_n_fft else settings.n_fft)
        self._windows = np.zeros((self._block_rows, settings.n_fft), dtype)
        self._windows[:, : self._length] = gain * filterbanks.window(settings)
        headroom = 4 * settings.n_fft * max(1, settings.input_scale)
        self._largest_sample = math.sqrt(np.finfo(dtype).max) / headroom

    @cached_property
    def _bands(self) -> list[tuple[slice, slice, Floats]]:
        group = 32 if self.settings.n_fft * self.settings.n_mels <= 4 * _BAND_WEIGHTS else 16
        return [
            (bins, filters, weights.astype(self.dtype, order="F"))
            for bins, filters, weights in filterbanks.mel_bands(self.settings, group)
        ]

    @cached_property
    def _cosines(self) -> Floats:
        return filterbanks.cosine_transform(self.settings).astype(self.dtype, order="F")

    def width(self, stage: Stage) -> int:
        """The columns of a stage. Settings that it cannot work with are refused here."""
        if stage in ("energy", "power"):
            return 1 if stage == "energy" else self.settings.n_fft // 2 + 1
        n_mels: int = self._bands[-1][1].stop
        return self._cosines.shape[1] if stage == "cepstra" else n_mels

    def require_in_range(self, signals: NDArray[Any], name: str = "signal") -> None:
        """Refuse NaN, infinity and samples whose power would overflow."""
        if signals.dtype.kind != "f" or signals.size == 0:
            return
        # One quick pass clears nearly any signal. It would copy one that is not plain.
        plain = signals.dtype == self.dtype and signals.flags.c_contiguous and signals.flags.aligned
        if plain and math.sqrt(np.vdot(signals, signals)) <= self._largest_sample:
            return
        _checks.require_finite(name, signals)
        peak = max(float(signals.max()), -float(signals.min()))
        if peak > self._largest_sample:
            raise ValueError(
                f"{name} reaches {peak:.3g}, but the power of samples past "
                f"{self._largest_sample:.3g} overflows {self.dtype}; scale it down"
            )

    def allocate(self, n_signals: int, n_frames: int, width: int) -> Floats:
        """Return room for a result, if it is within the size limit."""
        _checks.require_result_fits(
            n_signals * n_frames * width * self.dtype.itemsize,
            "use a larger hop, or pass the signal in parts, as to an MFCCStream",
        )
        return np.empty((n_signals, n_frames, width), self.dtype)

    def whole(self, stage: Stage, signals: NDArray[Any]) -> Floats:
        """Return (signals, frames, width) for all the frames of (signals, time)."""
        n_frames = self.settings.framing.count(signals.shape[1])
        out = self.allocate(len(signals), n_frames, self.width(stage))
        self.fill(out, stage, signals)
        return out

    def fill(
        self, out: Floats, stage: Stage, signals: NDArray[Any], first: int = 0, offset: int = 0
    ) -> None:
        """Write frames from `first` on, of signals that lack their first `offset` samples."""
        n_signals, n_frames, width = out.shape
        if n_frames == 0:
            return
        compute: Callable[[Floats], Floats] = getattr(self, f"_{stage}")
        step = min(n_frames, self._block_rows)
        together = max(1, min(n_signals, self._block_rows // step))
        buffer = np.zeros((together, step, self.settings.n_fft), self.dtype)
        for row in range(0, n_signals, together):
            some = signals[row : row + together]
            for done in range(0, n_frames, step):
                frames = range(first + done, first + min(done + step, n_frames))
                block = buffer[: len(some), : len(frames)]
                block[..., : self._length] = self.settings.framing.view(some, frames, offset)
                values = compute(block.reshape(-1, self.settings.n_fft))
                out[row : row + together, done : done + step] = values.reshape(len(some), -1, width)

    def cosine_transform(self, log_mel: Floats) -> Floats:
        """Equation 3, from the logarithms (..., n_mels)."""
        return (log_mel[..., None, :] @ self._cosines)[..., 0, :]

    def log_energy(self, energy: Floats) -> Floats:
        """Take the floor and the logarithm, in place."""
        np.log(np.maximum(energy, self.settings.floor, out=energy), out=energy)
        if self.settings.decibels:
            energy *= self._log_unit
        return energy

    # Each stage takes a block of frames, padded with zeros to n_fft, and overwrites it.

    def _centre(self, block: Floats) -> None:
        if self.settings.remove_dc:
            frames = block[:, : self._length]
            frames -= np.add.reduce(frames, axis=1, keepdims=True) / self._length

    def _sum_of_squares(self, block: Floats) -> Floats:
        frames = block[:, : self._length]
        sums: Floats = np.vecdot(frames, frames)
        return sums * self.settings.input_scale**2

    def _energy(self, block: Floats) -> Floats:
        self._centre(block)
        return self._sum_of_squares(block)

    def _power(self, block: Floats) -> Floats:
        self._centre(block)
        return self._spectrum(block)

    def _spectrum(self, block: Floats) -> Floats:
        """Equation 1."""
        if self.settings.preemphasis:
            # As in Kaldi, within the frame. What spills into the padding, the window removes.
            flat = block.reshape(-1)
            starts = block[:, 0] * (1 - self.settings.preemphasis)
            flat[1:] -= self.settings.preemphasis * flat[:-1]
            block[:, 0] = starts
        block *= self._windows[: len(block)]
        parts = np.fft.rfft(block, norm="forward").reshape(-1).view(self.dtype)
        parts *= parts
        return (parts[::2] + parts[1::2]).reshape(len(block), -1)

    def _filter(self, power: Floats) -> Floats:
        """Equation 2."""
        mel = np.empty((len(power), self.settings.n_mels), self.dtype)
        for bins, filters, weights in self._bands:
            np.matmul(power[:, None, bins], weights, out=mel[:, None, filters])
        return mel

    def _mel(self, block: Floats) -> Floats:
        return self._filter(self._power(block))

    def _log_mel(self, block: Floats) -> Floats:
        return self.log_energy(self._mel(block))

    def _cepstra(self, block: Floats) -> Floats:
        if self.settings.c0 != "energy":
            return self.cosine_transform(self._log_mel(block))
        energy = self.log_energy(self._energy(block))
        cepstra = self.cosine_transform(self.log_energy(self._filter(self._spectrum(block))))
        cepstra[:, 0] = energy
        return cepstra


_shared = lru_cache(maxsize=16)(Analyser)


def analyser_for(
    sample_type: np.dtype[Any], sample_rate: float, preset: str, overrides: Mapping[str, object]
) -> Analyser:
    """Return the analyser for samples of this type."""
    settings = resolve(sample_rate, preset, overrides)
    if sample_type.kind != "f" and "input_scale" not in overrides and settings.input_scale != 1:
        settings = dataclasses.replace(settings, input_scale=1.0)  # Kaldi's scale is the integers'.
    return _shared(settings, np.dtype(_checks.float_type(np.empty(0, sample_type))))


def prepare(
    signal: ArrayLike,
    axis: int | None,
    sample_rate: float,
    preset: str,
    overrides: Mapping[str, object],
) -> tuple[Analyser, NDArray[Any], tuple[int, ...]]:
    """Check a call's arguments, and return its analyser, (signals, time) and the batch's shape."""
    array = _checks.signal_array(signal, axis)
    analyser = analyser_for(array.dtype, sample_rate, preset, overrides)
    analyser.require_in_range(array)
    batch = array.shape[:-1]
    return analyser, array.reshape(math.prod(batch), array.shape[-1]), batch
