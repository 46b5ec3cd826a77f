"""Runs the built program, whose path is in the ICASWEEP variable."""

import json
import os
import subprocess
from pathlib import Path

import h5py

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("ICASWEEP", str(ROOT / "build/bin/icasweep"))
IS_SANITIZED = b"libasan" in subprocess.run(["ldd", PROGRAM], capture_output=True).stdout
SWEEPS = ROOT / "experiments/sweeps"
RESULT_VARIABLES = (
    "status",
    "first_hit",
    "settled_at",
    "final_ici",
    "final_amari",
    "work_to_settle",
    "mean_ici",
    "final_missed",
)


def mpirun(ranks):
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(ranks)]


def icasweep(*arguments, expect=0, launcher=(), **options):
    command = [*launcher, PROGRAM, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert result.returncode == expect, f"{command} gave {result.returncode}:\n{result.stdout}\n{result.stderr}"
    return result


def write_sweep(path, sweep):
    path.write_text(json.dumps(sweep))
    return path


def run_sweep(folder, sweep, *arguments, name="sweep", **options):
    """Runs a sweep given as a dict, and returns the path of its results."""
    output = folder / f"{name}.h5"
    icasweep("run", write_sweep(folder / f"{name}.json", sweep), "-o", output, *arguments, **options)
    return output


def result_bits(path, expected=RESULT_VARIABLES):
    """The bytes of every variable that has a value for each trial, traces included."""
    with h5py.File(path, locking=False) as file:
        bits = {name: data[()].tobytes() for name, data in file.items() if getattr(data, "ndim", 0) >= 2}
    assert set(expected) <= set(bits)
    return bits
