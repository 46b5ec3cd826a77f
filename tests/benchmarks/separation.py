"""Times icasweep.ICA beside FastICA, Picard-O and MNE's extended infomax, each on one core and in one process.

Needs the icasweep package and program, h5py, mne, python-picard and scikit-learn. Each solver is timed from a recording
in memory to its sources. The whole `icasweep separate` process is timed too, from an HDF5 recording to a synced result.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import TypeAlias, TypeVar

import h5py
import numpy as np
from mne.preprocessing import infomax
from numpy.typing import NDArray
from picard import picard
from sklearn.decomposition import FastICA
from threadpoolctl import threadpool_limits

from icasweep import ICA

Array: TypeAlias = NDArray[np.float64]
T = TypeVar("T")
SIZES = ((8, 10_000), (16, 20_000), (32, 30_000), (64, 100_000), (128, 100_000), (256, 150_000))


def by_icasweep(observations: Array) -> Array:
    solver = ICA(threads=1, random_state=1)
    solver.fit_transform(observations.T)
    return np.asarray(solver.components_)


def by_fastica(observations: Array) -> Array:
    # With many samples, this way of whitening is up to 2.5 times as fast as its default.
    solver = FastICA(whiten_solver="eigh", random_state=0)
    solver.fit_transform(observations.T)
    return np.asarray(solver.components_)


def by_picard(observations: Array) -> Array:
    whitener, rotation, _ = picard(observations, ortho=True, extended=True, random_state=0)
    return np.asarray(rotation @ whitener)


def by_mne(observations: Array) -> Array:
    centred = observations - observations.mean(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(np.cov(centred))
    whitener = axes.T / np.sqrt(variances)[:, None]
    return np.asarray(infomax((whitener @ centred).T, extended=True, random_state=0, verbose=False) @ whitener)


# With the most channels at which each ends within a minute.
PEERS = {"FastICA": (by_fastica, 256), "Picard-O": (by_picard, 128), "MNE": (by_mne, 32)}


def make_problem(channels: int, samples: int, seed: int) -> tuple[Array, Array]:
    """A Gaussian mixing matrix, and its mixture of sources of variance 1: half Laplace, half uniform."""
    random = np.random.default_rng(seed)
    laplace = random.laplace(scale=0.5**0.5, size=(channels // 2, samples))
    uniform = random.uniform(-(3**0.5), 3**0.5, size=(channels - channels // 2, samples))
    mixing = random.normal(size=(channels, channels))
    return mixing, mixing @ np.vstack([laplace, uniform])


def amari_index(unmixing: Array, mixing: Array) -> float:
    """With every output at variance 1, since the index depends on their scales."""
    transfer = np.abs(unmixing @ mixing)
    transfer /= np.linalg.norm(transfer, axis=1, keepdims=True)
    excess = sum(np.sum(transfer.sum(axis) / transfer.max(axis) - 1) for axis in (0, 1))
    return float(excess / (2 * len(mixing) * (len(mixing) - 1)))


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """The least time of up to 30 runs; it starts no new run after five seconds."""
    times: list[float] = []
    while True:
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if len(times) == 30 or sum(times) > 5:
            return min(times), result


def time_command(observations: Array) -> float:
    with tempfile.TemporaryDirectory() as folder:
        with h5py.File(f"{folder}/recording.h5", "w") as file:
            file["signals"] = observations
        command = ["icasweep", "separate", "recording.h5", "-o", "separation.h5", "--threads", "1"]
        return timed(partial(subprocess.run, command, check=True, capture_output=True, cwd=folder))[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--most-channels", type=int, default=256)
    parser.add_argument("--seed", type=int, default=2)
    arguments = parser.parse_args()
    print("| Channels × samples | `ICA`, s | Command, s | Amari index |", " | ".join(PEERS), "|")
    print("|---" * (4 + len(PEERS)) + "|")
    for channels, samples in SIZES:
        if channels > arguments.most_channels:
            break
        mixing, observations = make_problem(channels, samples, arguments.seed)
        call, unmixing = timed(partial(by_icasweep, observations))
        command = time_command(observations)
        cells = [f"{channels} × {samples:,}", f"{call:.3g}", f"{command:.3g}", f"{amari_index(unmixing, mixing):.5f}"]
        for solve, most_channels in PEERS.values():
            if channels > most_channels:
                cells.append("")
                continue
            seconds, unmixing = timed(partial(solve, observations))
            cells.append(f"{seconds / call:.1f}×, {amari_index(unmixing, mixing):.5f}")
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
