"""Plots, on matplotlib. Each takes ``ax=``, or makes a new pyplot figure, and returns the axes."""

from voxform._extras import needs_extra

with needs_extra("plot"):
    from voxform.plot.canvas import new_axes, png_bytes
    from voxform.plot.formants import formant_tracks, vowel_chart
    from voxform.plot.spectra import spectrogram

__all__ = ["formant_tracks", "new_axes", "png_bytes", "spectrogram", "vowel_chart"]
