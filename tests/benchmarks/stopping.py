"""What `stop` saves, and what it costs in accuracy. docs/performance.md gives the results.

python stopping.py PROGRAM race|within
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import h5py
import numpy as np

Json = dict[str, Any]
SEEDS = range(101, 121)
LAPLACE = {"source_kurtosis": 3, "nonlinearity": "tanh"}
GRIDS: dict[str, Json] = {
    "Kicks at a saddle": {
        "iterations": 6000,
        "fixed": {"mixing": [[1, 1], [-1, 1]]},
        "solvers": {"it": {"kicks": True}},
        "grid": {"step_size": {"geomspace": [0.001, 0.03, 10]}, "kick_size": {"geomspace": [0.01, 3, 10]}},
    },
    "`adam` on random mixtures": {
        "samples": 20_000,
        "fixed": {"mixing": {"random": {"dimension": 3}}, **LAPLACE},
        "solvers": {"it": {"algorithm": "adam"}},
        "grid": {
            "step_size": {"geomspace": [0.002, 0.2, 9]},
            "adam_beta1": [0, 0.5, 0.9],
            "batch_size": [5, 20, 80, 320],
        },
    },
    "`momentum` under drift": {
        "iterations": 3000,
        "fixed": {"mixing": [[1, 0.6], [-0.4, 0.9]], "drift": 5e-5},
        "solvers": {"it": {"algorithm": "momentum"}},
        "grid": {
            "step_size": {"geomspace": [0.001, 0.1, 13]},
            "momentum": [0, 0.7, 0.9, 0.97],
            "whiteness": [False, True],
        },
    },
}


def run(program: str, sweep: Json, folder: str, *names: str) -> tuple[Json, dict[str, np.ndarray], float]:
    """The summary, the named results as [trial][solver][axes], and the seconds that the run took."""
    source, output = Path(folder, "sweep.json"), Path(folder, "out.h5")
    source.write_text(json.dumps(sweep))
    output.unlink(missing_ok=True)
    start = time.perf_counter()
    subprocess.run([program, "run", source, "-o", output], check=True, capture_output=True)
    seconds = time.perf_counter() - start
    summary = json.loads(subprocess.check_output([program, "summary", output, "--json"]))
    with h5py.File(output) as file:
        return summary, {name: file[name][()] for name in names}, seconds


def costs_of(sweep: Json, summary: Json, results: dict[str, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's cost in each cell, and the cells that the ranking passes over."""
    cells, shape = summary["cells"], results["settled_at"].shape[2:]
    if cells[0]["measure"] == "mean_ici":
        return results["mean_ici"][:, 0], np.zeros(shape, bool)
    batch = np.reshape([cell["parameters"].get("batch_size", 10) for cell in cells], shape)
    flagged = np.reshape([cell["flag"] != "none" for cell in cells], shape)
    if cells[0]["noise_floor"] is None:
        half = sweep["samples"] // batch / 2
        flagged = ((results["first_hit"][:, 0] <= half) & (results["settled_at"][:, 0] > half)).mean(0) > 0.05
    return results["settled_at"][:, 0] * batch, flagged


def tpe_choice(costs: np.ndarray, flagged: np.ndarray, budget: int, each: int, seed: int) -> tuple[int, ...]:
    """Optuna gets `each` new trials of a cell for every evaluation, and is told for nothing which cells are flagged."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    used: dict[tuple[int, ...], int] = {}

    def median_of(cell: tuple[int, ...]) -> float:
        return 1e9 if flagged[cell] else min(float(np.median(costs[(slice(used[cell]), *cell)])), 1e8)

    def objective(trial: optuna.Trial) -> float:
        cell = tuple(trial.suggest_int(str(axis), 0, size - 1) for axis, size in enumerate(flagged.shape))
        used[cell] = used.get(cell, 0) + (0 if flagged[cell] else each)
        if sum(used.values()) >= budget:
            trial.study.stop()
        return float(np.log(median_of(cell)))

    optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed)).optimize(objective, n_trials=1000)
    return min(used, key=median_of)


def race(program: str, folder: str) -> None:
    print(
        "| Grid | Cells | Trials | Time | Within 5% | Mean loss | TPE within 5% | TPE's mean loss |\n"
        + "|---" * 8
        + "|"
    )
    for name, grid in GRIDS.items():
        shares, times, losses, tpe = [], [], [], []
        for seed in SEEDS:
            sweep = {"seed": seed, "trials": 1000, "record": "none", **grid}
            summary, results, whole_seconds = run(program, sweep, folder, "settled_at", "first_hit", "mean_ici")
            costs, flagged = costs_of(sweep, summary, results)
            loss = np.median(costs, axis=0) / summary["ranking"][0]["median"] - 1
            raced, done, seconds = run(program, sweep | {"stop": "race"}, folder, "status")
            budget = int((done["status"] < 4).sum())
            shares.append(budget / costs.size)
            times.append(seconds / whole_seconds)
            losses.append(loss.flat[raced["ranking"][0]["cell"]])
            tpe.append([loss[tpe_choice(costs, flagged, budget, each, seed)] for each in (16, 48, 144)])
        # Optuna is shown at the number of trials for each evaluation that served it best.
        rival = min(np.transpose(tpe), key=lambda each: float(np.mean(each)))
        scores = [
            f"{(np.abs(each) <= 0.05).sum()} of {len(SEEDS)} | {np.mean(np.abs(each)):.2%}" for each in (losses, rival)
        ]
        print(f"| {name} | {loss.size} | {max(shares):.1%} | {np.mean(times):.0%} | {' | '.join(scores)} |", flush=True)


def within(program: str, folder: str) -> None:
    sweep = json.loads((Path(__file__).parents[2] / "experiments/sweeps/six_axes.json").read_text())
    sweep |= {"trials": 4096, "record": "none"}
    stopped, _, seconds = run(program, sweep | {"stop": {"within": 0.05}}, folder)
    whole, _, whole_seconds = run(program, sweep, folder)
    for name, summary, taken in (("within 0.05", stopped, seconds), ("fixed", whole, whole_seconds)):
        cells = summary["cells"]
        ratios = np.array([[c[f"speed_up{end}"] for end in ("_low", "", "_high")] for c in cells], float)
        widths = np.maximum(ratios[:, 2] / ratios[:, 1], ratios[:, 1] / ratios[:, 0]) - 1
        print(f"{name}: {np.mean([cell['trials'] for cell in cells]):.0f} trials to a cell, {taken:.0f} s;", end=" ")
        print(f"the widest interval is {np.nanmax(widths):.1%}, and {(widths > 0.05).sum()} are wider than 5%")
    pairs = [(one["verdict"], other["verdict"]) for one, other in zip(stopped["cells"], whole["cells"], strict=True)]
    for pair in sorted(set(pairs)):
        print(f"{pairs.count(pair)} cells: {pair[0]} with stop, and {pair[1]} without")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"race": race, "within": within}[sys.argv[2]](sys.argv[1], scratch)
