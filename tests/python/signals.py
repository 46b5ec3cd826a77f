"""Mixtures whose sources are known."""

import mne
import numpy as np


def mixture(seed, channels=4, samples=10_000):
    """Samples × channels, half of Laplace and half of uniform sources; and the mixing matrix."""
    random = np.random.default_rng(seed)
    laplace = random.laplace(scale=0.5**0.5, size=(samples, channels // 2))
    uniform = random.uniform(-(3**0.5), 3**0.5, size=(samples, channels - channels // 2))
    mixing = random.normal(size=(channels, channels))
    return np.hstack([laplace, uniform]) @ mixing.T + random.normal(size=channels), mixing


def amari(unmixing, mixing):
    transfer = np.abs(unmixing @ mixing)
    transfer /= np.linalg.norm(transfer, axis=1, keepdims=True)
    excess = sum(np.sum(transfer.sum(axis) / transfer.max(axis) - 1) for axis in (0, 1))
    return excess / (2 * len(transfer) * (len(transfer) - 1))


def eeg(seed=0, seconds=80, rate=200):
    """A Raw in volts with blinks, the same without them, and the blinks' weights on the channels."""
    random = np.random.default_rng(seed)
    names = "Fp1 Fp2 F3 F4 C3 C4 P3 P4 O1 O2".split()
    time = np.arange(seconds * rate) / rate
    brain = 5e-6 * random.normal(size=(10, 9)) @ random.laplace(size=(9, len(time)))
    blinks = sum(np.exp(-(((time - at) / 0.08) ** 2)) for at in random.uniform(1, seconds - 1, seconds // 3))
    weights = np.array([10, 9, 4, 4, 2, 2, 1, 1, 0.3, 0.3]) * 3e-5
    info = mne.create_info(names, rate, "eeg")
    raw = mne.io.RawArray(brain + np.outer(weights, blinks), info, verbose=False).set_montage("standard_1020")
    return raw, brain, weights
