"""Results and separations of every kind. Each is made when a test first asks for it."""

import h5py
import numpy as np
from analysis_harness import PENDING, SADDLE
from harness import icasweep, run_sweep
from scipy import signal

HOSTILE = "<img src=x onerror=alert(1)>"
LONG = "a mixing matrix that has a very long name, number {}, and an ending that is long too"
GRID = {
    "grid": {
        "mixing": [{"name": HOSTILE, "matrix": SADDLE}, {"random": {"dimension": 5, "condition": 3}}],
        "step_size": [0.002, 0.004],
        "whiteness": [False, True],
    },
    "exclude": ["step_size > 0.003 && whiteness"],
}
DESIGN = {
    "step_size": {"log": [1e-3, 1e-2]},
    "kick_size": {"linear": [0, 1]},
    "kick_noise": ["uniform", "sign"],
}
SOLVERS = {
    "plain": {},
    "paper": {"kicks": True},
    "heavy": {"algorithm": "momentum", "batch_size": 20},
    "picard": {"algorithm": "picard"},
}
RIVALS = {
    "solvers": SOLVERS,
    "fixed": {"mixing": SADDLE},
    "grid": {"threshold": [0.1, 0.01], "step_size": [0.001, 0.004, 0.008]},
    "iterations": None,
    "samples": 40000,
}
SWEEPS = {
    "one cell": {"fixed": {"mixing": SADDLE, "step_size": 0.004}},
    "grid": GRID,
    "partial": GRID,
    "design": {"fixed": {"mixing": SADDLE}, "grid": {"design": {"sobol": DESIGN, "points": 32}, "batch_size": [5, 10]}},
    "diverged": {"fixed": {"mixing": SADDLE}, "grid": {"step_size": [5, 10]}},
    "sources": {"sources": "signals.csv", "fixed": {"mixing": SADDLE}},
    "observations": {"observations": "signals.csv", "grid": {"step_size": [0.002, 50], "whiteness": [False, True]}},
    "one solver": {"solvers": {"alone": {}}, "fixed": {"mixing": SADDLE}, "grid": {"step_size": [0.002, 0.004]}},
    "one solver in one cell": {"solvers": {"alone": {}}, "fixed": {"mixing": SADDLE}},
    "rivals": RIVALS,
    "race": {**RIVALS, "stop": "race", "trials": 100},
    "sixteen": {
        "solvers": {LONG.format(k).replace("mixing matrix", "solver"): {"kick_size": k / 10} for k in range(16)},
        "fixed": {"mixing": SADDLE, "step_size": 0.004},
    },
    "long labels": {
        "grid": {
            "mixing": [{"name": LONG.format(k), "matrix": [[1, k], [-1, 1]]} for k in (1, 2, 3)],
            "step_size": [0.002, 0.004],
        }
    },
    "drift": {"fixed": {"mixing": SADDLE, "drift": 2e-5}, "grid": {"step_size": [0.004, 0.01, 5]}},
    "every measure": {
        "fixed": {"mixing": [[1, 0.8], [0.2, 0.6]], "step_size": 0.008, "source_law": {"quantile": "u^1.5"}},
        "grid": {"snr_db": [None, 5], "jump_at": [None, 15000]},
    },
    "no traces": {"fixed": {"mixing": SADDLE}, "record": "none", "trials": 1, "iterations": 1},
}

RATE = 250
CHANNELS = ["Fp1", "Cz", HOSTILE]
MIXING = np.array([[9, 1, 0.5], [2, -3, 1], [-4, 1, 2]])
HUM = 50
BLINKS = np.arange(3.0, 120, 7)
GAP = (40, 41)


def eeg():
    """Two minutes of blinks, mains hum and noise, with a second that is missing."""
    time = np.arange(120 * RATE) / RATE
    random = np.random.default_rng(1)
    blinks = np.exp(-(((time[:, None] - BLINKS) / 0.08) ** 2)).sum(axis=1) + 0.01 * random.normal(size=len(time))
    samples = (MIXING @ [blinks / blinks.std(), np.sin(2 * np.pi * HUM * time + 1), random.laplace(size=len(time))]).T
    samples[(time >= GAP[0]) & (time < GAP[1])] = np.nan
    return samples


# Of each voice at each microphone.
ROOM_GAINS = np.array([[1, 0.5], [1, 2]])


def room():
    """Two voices that reach the second microphone with delays of their own."""
    random = np.random.default_rng(2)
    loudness = np.repeat(random.exponential(size=(2, 60)) ** 2, 800, axis=1)
    voices = signal.lfilter([1], [1, -0.5], loudness * random.normal(size=loudness.shape))
    second = sum(
        gain * np.roll(voice, delay) for gain, voice, delay in zip(ROOM_GAINS[:, 1], voices, (4, -3), strict=True)
    )
    return np.column_stack([voices.sum(axis=0), second])


RECORDINGS = {
    "eeg": (eeg, CHANNELS, ["--sample-rate", RATE]),
    "room": (room, ["left", "right"], ["--sample-rate", 8000, "--model", "room"]),
}


class Examples(dict):
    """The path of each of SWEEPS and RECORDINGS."""

    def __init__(self, folder):
        self.folder = folder
        np.savetxt(folder / "signals.csv", np.random.default_rng(1).laplace(size=(2000, 2)), delimiter=",")

    def __missing__(self, kind):
        self[kind] = self.separate(kind) if kind in RECORDINGS else self.run(kind, SWEEPS[kind])
        if kind == "partial":
            with h5py.File(self[kind], "r+") as file:
                file["status"][:, :, 1, 0] = PENDING
                file["status"][2:, 1, 0, 0] = PENDING
        return self[kind]

    def run(self, name, sweep):
        whole = {"name": HOSTILE, "trials": 30, "iterations": 4000, **sweep}
        return run_sweep(self.folder, {key: value for key, value in whole.items() if value is not None}, name=name)

    def separate(self, kind):
        samples, channels, options = RECORDINGS[kind]
        recording, output = self.folder / f"{kind}.csv", self.folder / f"{kind}.h5"
        np.savetxt(recording, samples(), delimiter=",", header=",".join(channels), comments="")
        icasweep("separate", recording, "-o", output, *options)
        return output
