"""Separates speech in simulated rooms with `icasweep separate` and with pyroomacoustics, each on one core.

Needs pyroomacoustics, mir_eval, h5py and threadpoolctl, and four or more WAV files at 16 kHz, of one speaker each.
The gain is the mean SDR of the outputs less that of the first microphone, against each speaker as that one hears it.
"""

import argparse
import subprocess
import tempfile
import time
import warnings
from pathlib import Path
from typing import TypeAlias

import h5py
import numpy as np
import pyroomacoustics as pra
from mir_eval.separation import bss_eval_sources
from numpy.typing import NDArray
from scipy.io import wavfile
from threadpoolctl import threadpool_limits

Array: TypeAlias = NDArray[np.float64]
RATE, LENGTH = 16_000, 160_000


def simulate(speech: list[Path], seed: int) -> Array:
    """Speakers × microphones × samples, with as many microphones as speakers, on a circle."""
    random = np.random.default_rng(seed)
    count = 2 + seed % 3
    size = random.uniform([4.5, 4, 2.5], [7, 6, 3])
    absorption, order = pra.inverse_sabine(random.uniform(0.15, 0.4), size)
    room = pra.ShoeBox(size, fs=RATE, materials=pra.Material(absorption), max_order=order)
    centre = size / 2 + random.uniform(-0.3, 0.3, 3)

    def around(radii: Array | float, angles: Array) -> Array:
        return np.asarray(centre[:, None] + radii * np.array([np.cos(angles), np.sin(angles), 0 * angles]))

    room.add_microphone_array(around(random.uniform(0.02, 0.06), 2 * np.pi * np.arange(count) / count))
    angles = random.uniform(0, 2 * np.pi) + np.cumsum(random.uniform(np.pi / 5, np.pi / 2, count))
    places = around(random.uniform(0.8, 1.6, count), angles)
    for place, speaker in zip(places.T, random.permutation(len(speech)), strict=False):
        voice = wavfile.read(speech[speaker])[1].astype(float)
        voice = np.resize(np.roll(voice, random.integers(len(voice))), LENGTH)
        room.add_source(place, signal=(voice - voice.mean()) / voice.std())
    return np.asarray(room.simulate(return_premix=True)[:, :, :LENGTH])


def by_icasweep(mixture: Array) -> tuple[Array, float]:
    """The time is of the whole process, from a WAV file to a synced result."""
    with tempfile.TemporaryDirectory() as folder:
        wavfile.write(f"{folder}/room.wav", RATE, mixture.T.astype(np.float32))
        start = time.perf_counter()
        command = ["icasweep", "separate", "room.wav", "-o", "room.h5", "--threads", "1"]
        subprocess.run(command, check=True, capture_output=True, cwd=folder)
        seconds = time.perf_counter() - start
        with h5py.File(f"{folder}/room.h5") as file:
            return file["sources"][()], seconds


def by_ilrma(mixture: Array, frame: int) -> tuple[Array, float]:
    start = time.perf_counter()
    hop, window = frame // 4, pra.hann(frame)
    padded = np.pad(mixture.T, [(0, 2 * frame), (0, 0)])
    spectra = pra.bss.ilrma(pra.transform.stft.analysis(padded, frame, hop, win=window), n_iter=50, proj_back=True)
    inverse_window = pra.transform.stft.compute_synthesis_window(window, hop)
    outputs = pra.transform.stft.synthesis(spectra, frame, hop, win=inverse_window)
    return outputs[frame - hop : frame - hop + LENGTH].T, time.perf_counter() - start


def mean_sdr(references: Array, outputs: Array, permuted: bool = True) -> float:
    """An output that holds several speakers stands for each."""
    return float(bss_eval_sources(references, np.resize(outputs, references.shape), permuted)[0].mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path, nargs="+")
    parser.add_argument("--first-seed", type=int, default=3001)
    parser.add_argument("--rooms", type=int, default=24)
    parser.add_argument("--frame", type=int, default=4096, help="ILRMA's frame")
    arguments = parser.parse_args()
    rows = []
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.rooms):
        images = simulate(sorted(arguments.speech), seed)
        mixture, references = images.sum(axis=0), images[:, 0]
        before = mean_sdr(references, np.tile(mixture[0], (len(images), 1)), permuted=False)
        np.random.seed(seed)  # ILRMA's start
        (ours, our_time), (theirs, their_time) = by_icasweep(mixture), by_ilrma(mixture, arguments.frame)
        gains = [mean_sdr(references, outputs) - before for outputs in (ours, theirs)]
        rows.append([len(images), *gains, our_time, their_time])
        print(seed, np.round(rows[-1], 2), flush=True)
    table = np.array(rows)
    print("| Speakers | Gain, dB | ILRMA's gain, dB | Time, s | ILRMA's time, s |\n|---|---|---|---|---|")
    for name, part in [*((str(count), table[table[:, 0] == count]) for count in (2, 3, 4)), ("All", table)]:
        print(f"| {name} |", " | ".join(f"{mean:.2f}" for mean in part[:, 1:].mean(axis=0)), "|")


if __name__ == "__main__":
    warnings.simplefilter("ignore", FutureWarning)
    with threadpool_limits(1):
        main()
