"""Times every command on sweeps, the package's functions, and xarray doing the same, on a small and two large files.

    python_calls.py [WORD ...]    only the rows that have one of these words

Each figure is user CPU time and the peak memory of a process of its own. A function's time leaves out the imports, but
its memory includes them. The `icasweep` on PATH is used, and the package that Python finds.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def sweep_of(trials: int, steps: int, kicks: int) -> dict[str, Any]:
    """Its runs are so short that the time is not the solver's."""
    grid = {"step_size": {"geomspace": [0.03, 0.1, steps]}, "kick_size": {"geomspace": [0.01, 1, kicks]}}
    return {"trials": trials, "iterations": 100, "threshold": 0.3, "fixed": {"mixing": [[1, 1], [-1, 1]]}, "grid": grid}


SWEEPS = {
    "4 cells × 10 trials": sweep_of(10, 2, 2),
    "100,000 cells × 10 trials": sweep_of(10, 400, 250),
    "4 cells × 250,000 trials": sweep_of(250_000, 2, 2),
}
FIRST_RUN = "run sweep.json -o out.h5 --threads 1"
COMMANDS = [
    "plan sweep.json",
    "run sweep.json -o new.h5 --threads 1",
    FIRST_RUN,
    "status out.h5",
    "summary out.h5",
    "summary out.h5 --cell 1",
    "summary out.h5 --top 5",
    "summary out.h5 --csv",
    "summary out.h5 --json",
    "export out.h5",
    "report out.h5 -o new.html",
    "theory sweep.json",
    "replay out.h5 --cell 0",
    "merge out.h5 -o new.h5",
    "submit sweep.json -o new.h5 -n 4 -t 1h --dry-run",
]
CALLS = [
    "icasweep.plan('sweep.json')",
    "icasweep.run('sweep.json', 'new.h5', threads=1, progress=False)",
    "icasweep.load('out.h5')",
    "icasweep.summary('out.h5')",
    "icasweep.ranking('out.h5')",
    "icasweep.theory('sweep.json')",
    "icasweep.replay('out.h5', cell=0)",
    "icasweep.observations('out.h5', cell=0)",
    "icasweep.plot.settling('out.h5', cell=0)",
    "icasweep.plot.ici('out.h5', cell=0)",
    "icasweep.plot.effect('out.h5', 'step_size', where='kick_size=1')",
    "icasweep.plot.heat_map('out.h5', 'step_size', 'kick_size')",
    # The peers of `summary`, with no intervals or verdicts, and of `export`.
    "xarray.open_dataset('out.h5')[MEASURES].quantile([0.1, 0.5, 0.9], 'trial', skipna=False)",
    "xarray.open_dataset('out.h5')[MEASURES].to_dataframe().to_csv(os.devnull)",
]
TIMED_CALL = """
import os, icasweep, icasweep.plot, netCDF4, xarray
MEASURES = ["settled_at", "first_hit", "work_to_settle", "final_ici", "mean_ici"]
before = os.times().user
{}
print(os.times().user - before)
"""


def measure(words: list[str], folder: Path, times_itself: bool = False) -> str:
    for old in folder.glob("new.*"):
        old.unlink()
    output = subprocess.PIPE if times_itself else subprocess.DEVNULL
    with subprocess.Popen(words, cwd=folder, stdout=output, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            return "failed"
        seconds = float(process.stdout.read()) if process.stdout else usage.ru_utime
    return f"{seconds:.2f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main(root: Path, wanted: list[str]) -> None:
    folders = [root / str(index) for index in range(len(SWEEPS))]
    for folder, sweep in zip(folders, SWEEPS.values(), strict=True):
        folder.mkdir()
        (folder / "sweep.json").write_text(json.dumps(sweep))
        subprocess.run(["icasweep", *FIRST_RUN.split()], cwd=folder, check=True, capture_output=True)
    rows = {command: ["icasweep", *command.split()] for command in COMMANDS}
    rows["import icasweep"] = [sys.executable, "-c", "import icasweep"]
    rows |= {call: [sys.executable, "-c", TIMED_CALL.format(call)] for call in CALLS}
    print("| |", " | ".join(SWEEPS), "|\n|---|---|---|---|")
    for name, words in rows.items():
        if not wanted or any(word in name for word in wanted):
            figures = [measure(words, folder, name in CALLS) for folder in folders]
            print(f"| `{name}` |", " | ".join(figures), "|", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:])
