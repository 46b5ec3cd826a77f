"""Makes recordings, and separates them."""

import json

import h5py
import numpy as np
import pytest
from harness import icasweep, write_sweep

MIXING = np.array([[1, 0.5], [0.3, 1]])
# Three decimals, and values on both sides of 1,000: the spelling that is easiest to misread.
VALUES = np.round(700 * np.random.default_rng(0).laplace(size=(3, 300)), 3)
NAMES = ["Fz", "Cz", "Pz"]


def needs_format(name):
    return pytest.mark.skipif(name not in icasweep("--version").stdout, reason=f"built without {name}")


def two_laplace(samples=2000, seed=0):
    return MIXING @ np.random.default_rng(seed).laplace(size=(2, samples))


def mixed_kinds(channels, samples, seed=0):
    """A random matrix, and its mixture of Laplace and uniform sources of variance 1."""
    random = np.random.default_rng(seed)
    sources = random.laplace(scale=0.5**0.5, size=(channels, samples))
    sources[::2] = random.uniform(-(3**0.5), 3**0.5, sources[::2].shape)
    mixing = random.normal(size=(channels, channels))
    return mixing, mixing @ sources


def amari_index(transfer):
    size = np.abs(transfer)
    excess = sum(np.sum(size.sum(axis) / size.max(axis) - 1) for axis in (0, 1))
    return excess / (2 * len(size) * (len(size) - 1))


def write_hdf5(path, values):
    with h5py.File(path, "w") as file:
        file["signals"] = values
    return path


def write_edf(path, signals, width=2, records=3, pad=b" ", variant=""):
    """From labels and counts, with two units to a count and an offset of 10. `width` is 2 for EDF and 3 for BDF.

    In place of counts, a list of bytes gives each record's annotations. A third item replaces the digital range.
    """
    top = 2 ** (8 * width - 1)

    def fields(length, *values):
        return b"".join(str(value).encode("latin-1").ljust(length, pad) for value in values)

    def in_records(values):
        if isinstance(values[0], bytes):
            return [text.ljust(30 * width, b"\0") for text in values]
        data = np.asarray(values, "<i4").view(np.uint8).reshape(-1, 4)[:, :width]
        return [part.tobytes() for part in np.split(data, records)]

    count, parts = len(signals), [in_records(signal[1]) for signal in signals]
    ranges = [signal[2] if len(signal) > 2 else (-top // 4, top // 4) for signal in signals]
    header = (fields(8, 0) if width == 2 else b"\xffBIOSEMI") + fields(80, "X", "X")
    header += fields(8, "01.01.24", "10.00.00", 256 * (count + 1)) + fields(44, variant) + fields(8, records, 0.5)
    header += fields(4, count) + fields(16, *(signal[0] for signal in signals)) + fields(80, "") * count
    header += b"".join(fields(8, value) * count for value in ("µV", 10 - top // 2, 10 + top // 2))
    header += fields(8, *(low for low, _ in ranges), *(high for _, high in ranges)) + fields(80, "") * count
    header += fields(8, *(len(part[0]) // width for part in parts)) + fields(32, "") * count
    path.write_bytes(header + b"".join(part[record] for record in range(records) for part in parts))
    return path


def annotations(onsets, width=2):
    texts = [f"+{onset}\x14\x14\0+{onset}\x14event {i}\x14\0".encode() for i, onset in enumerate(onsets)]
    return ("EDF Annotations" if width == 2 else "BDF Annotations", texts)


def prepared_samples(folder, recording):
    """The digest and shape of the samples that a sweep takes from the recording, and what the sweep said."""
    sweep = {"sources": str(recording), "trials": 1, "iterations": 1, "fixed": {"mixing": {"random": {"dimension": 3}}}}
    output = folder / "prepared.h5"
    output.unlink(missing_ok=True)
    said = icasweep("run", write_sweep(folder / "prepared.json", sweep), "-o", output).stderr
    with h5py.File(output) as file:
        return json.loads(file.attrs["sweep"])["prepared"], said


class Separation:
    """The output's variables and attributes, and what the program said."""

    def __init__(self, path, said):
        self.path, self.said = path, said
        with h5py.File(path) as file:
            self.attributes = dict(file.attrs)
            self.channels = list(file["channel"].asstr())
            self.units = list(file["unit"].asstr())
            vars(self).update({name: file[name][()] for name in file if name not in ("sample", "checkpoint")})

    def recording(self):
        return self.mixing @ self.sources + self.mean[:, None]


def as_file(folder, recording):
    return write_hdf5(folder / "recording.h5", recording) if isinstance(recording, np.ndarray) else recording


def separate(folder, recording, *options):
    output = folder / "separation.h5"
    output.unlink(missing_ok=True)  # it may hold the sources of another recording
    result = icasweep("separate", as_file(folder, recording), "-o", output, *options)
    return Separation(output, result.stdout + result.stderr)


def refusal(folder, recording, *options):
    output = folder / "refused.h5"
    message = icasweep("separate", as_file(folder, recording), "-o", output, *options, expect=2).stderr
    assert not list(folder.glob("*refused*"))
    return message
