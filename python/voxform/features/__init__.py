"""Spectra and MFCC, contour descriptors, and the ICA coding of both. Arrays in, arrays out."""
