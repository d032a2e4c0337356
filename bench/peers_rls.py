"""Plain recursive least squares, as people write it for numba."""

import numba
import numpy as np


@numba.njit
def numba_rls(signal, order, forgetting):
    """The coefficients after every sample, and the residual."""
    coefficients = np.empty((len(signal), order))
    residual = np.empty(len(signal))
    p = np.eye(order) * 100 / np.mean(signal**2)
    a, regressor, g = np.zeros(order), np.zeros(order), np.zeros(order)
    for n, sample in enumerate(signal):
        error, denominator = sample, forgetting
        for i in range(order):
            total = 0.0
            for j in range(order):
                total += p[i, j] * regressor[j]
            g[i] = total
            denominator += total * regressor[i]
            error -= a[i] * regressor[i]
        gain = 1 / denominator
        for i in range(order):
            a[i] += g[i] * gain * error
            coefficients[n, i] = a[i]
            for j in range(order):
                p[i, j] = (p[i, j] - g[i] * g[j] * gain) / forgetting
        for i in range(order - 1, 0, -1):
            regressor[i] = regressor[i - 1]
        regressor[0] = sample
        residual[n] = error
    return coefficients, residual
