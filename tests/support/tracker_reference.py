"""The estimator as docs/estimator.md states it, and plain RLS, in slow NumPy."""

import numpy as np

from support import classifier_reference


def regressors(signal, order):
    padded = np.concatenate([np.zeros(order), signal[:-1]])
    return np.lib.stride_tricks.sliding_window_view(padded, order)[:, ::-1]


def plain_rls(signal, order, forgetting):
    """Returns the coefficients and the residual, for each forgetting factor given."""
    factors = np.atleast_1d(forgetting)
    p = np.tile(np.eye(order) * 100 / np.mean(signal**2), (len(factors), 1, 1))
    a = np.zeros((len(factors), order))
    coefficients = np.empty((len(factors), len(signal), order))
    residual = np.empty((len(factors), len(signal)))
    for n, f in enumerate(regressors(signal, order)):
        g = p @ f
        gain = 1 / (factors + g @ f)
        residual[:, n] = signal[n] - a @ f
        coefficients[:, n] = a = a + g * (gain * residual[:, n])[:, None]
        p = (p - g[:, None] * g[..., None] * gain[:, None, None]) / factors[:, None, None]
    return coefficients, residual


def track(signal, order, classifier, forgetting="variable", smoothing=True, weighting="outliers"):
    """For signals on which the guard acts only at the start."""
    variable, share = forgetting == "variable", min(1, 10 / order) ** 1.5
    factor = 1 - 0.003 if variable else forgetting
    a, b, p = np.zeros(order), np.zeros(order), np.eye(order) / signal[0] ** 2
    level, lag, u, rate, classes = 0, 0, 0, 1, None
    short = long = 1e-6 * signal[0] ** 2
    bound, rows, residuals = np.nan, [], []
    for x, f in zip(signal, regressors(signal, order), strict=True):
        level = max(0.99 * level, x * x)
        quick, slow = x - a @ f, x - b @ f
        r = slow if variable and smoothing else quick
        residuals.append(r)
        outlier = classes is not None and (
            classifier_reference.assign(np.array([[r]]), classes, classifier)[0]
            == (classes.means[:, 0] ** 2 + classes.covariances[:, 0, 0]).argmax()
        )
        w = 1 / (1 + r * r / (16 * long)) if outlier or weighting == "all" else 1
        k = w * p @ f / (factor + w * f @ p @ f)
        a = a + k * quick
        p = (p - np.outer(k, f @ p)) / factor
        p = (p + p.T) / 2
        b = b + min(1, 0.012 + 1.45 * max(lag, 0)) * (a - b)

        usual = max(short, long)
        lag += 0.085 * ((slow**2 - quick**2) / (usual + (slow**2 + quick**2) / 6.5) - lag)
        u = (r * r if rate > 0.018 else min(r * r, 6 * usual + 2.3 * u)) + 1e-12 * level
        short += max(rate, 0.15) * (u - short)
        long += rate * (u - long)
        rate = max(0.88 * rate, 0.018)
        if classifier and len(residuals) % 100 == 0:
            frame = np.array(residuals[-100:])[:, None]
            _, classes, _ = classifier_reference.learn(frame, classes, classifier)
            gap, (v1, v2) = np.diff(classes.means[:, 0])[0], classes.covariances[:, 0, 0]
            distance = gap**2 / (v1 + v2) / 4 + np.log((v1 + v2) / 2 / np.sqrt(v1 * v2)) / 2
            bound = np.sqrt(classes.priors.prod()) * np.exp(-distance)
        rows.append((b if variable and smoothing else a, long, factor, r, outlier, bound))
        if variable:
            extra = 0.23 * max(short / long - 1.55, 0) + 0.23 * max(lag, 0)
            factor = 1 - min(0.003 + share * extra, share * 0.55)
    names = "coefficients", "variance", "forgetting", "residual", "outlier", "error_bound"
    return dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))
