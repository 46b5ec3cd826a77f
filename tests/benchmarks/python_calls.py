"""Times the package's functions in a process that has imported it, beside the same commands as whole processes."""

import json
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import icasweep

FIXED = {"mixing": [[1, 1], [-1, 1]]}
WIDE = {"step_size": np.geomspace(1e-3, 1e-2, 200).tolist(), "kick_size": np.geomspace(0.01, 1, 100).tolist()}
SWEEPS: dict[str, dict[str, Any]] = {
    "1 cell × 10 trials": {"trials": 10, "fixed": FIXED},
    "6 cells × 2,000 trials": {"trials": 2000, "fixed": FIXED, "grid": {"kick_size": [0.03, 0.1, 0.3, 0.5, 1, 2]}},
    "20,000 cells × 100 trials of 100 updates": {"trials": 100, "iterations": 100, "fixed": FIXED, "grid": WIDE},
}


def least_times(calls: list[Callable[[], object]], before: Callable[[], object]) -> list[float]:
    """They take turns, so that the machine's changing speed favours neither."""
    times: list[list[float]] = [[] for _ in calls]
    while len(times[0]) < 3 or (len(times[0]) < 30 and np.sum(times) < 8):
        for call, seconds in zip(calls, times, strict=True):
            before()
            start = time.perf_counter()
            call()
            seconds.append(time.perf_counter() - start)
    return [min(seconds) for seconds in times]


def command(words: str) -> Callable[[], object]:
    quiet = subprocess.DEVNULL
    return partial(subprocess.run, ["icasweep", *words.split()], check=True, stdout=quiet, stderr=quiet)


def main() -> None:
    print("| Sweep | `run` | `summary` | `replay` |\n|---|---|---|---|")
    for name, sweep in SWEEPS.items():
        Path("sweep.json").write_text(json.dumps(sweep))
        run = partial(icasweep.run, sweep, "out.h5", threads=1, progress=False)
        pairs = [
            least_times([run, command("run sweep.json -o out.h5 --threads 1")], partial(Path("out.h5").unlink, True))
        ]
        pairs.append(least_times([partial(icasweep.summary, "out.h5"), command("summary out.h5 --csv")], int))
        replay = partial(icasweep.replay, "out.h5", cell=0)
        pairs.append(least_times([replay, command("replay out.h5 --cell 0 -o replay.h5")], int))
        print(
            f"| {name} |", " | ".join(f"{ours:.3g} s, {ours / theirs:.2f}×" for ours, theirs in pairs), "|", flush=True
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main()
