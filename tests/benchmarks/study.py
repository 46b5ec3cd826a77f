"""Prints the figures of docs/study.md.

study.py FOLDER [PROBLEM ...]    keeps the results in FOLDER, where a second call finds them
"""

import itertools
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import icasweep

Json = dict[str, Any]
SEED = 2027
JUMP_AT = 100_000
ONLINE = ["infomax", "momentum", "adam", "easi", "orica", "mm", "saddle_kick"]
LAPLACE: Json = {"source_kurtosis": 3, "nonlinearity": "tanh"}
UNIFORM: Json = {"source_kurtosis": -1.2, "nonlinearity": "cubic"}
SEPARATED: Json = {"initial": {"angle": 0}}


def random(dimension: int, condition: float = 10) -> Json:
    return {"mixing": {"random": {"dimension": dimension, "condition": condition}}}


PROBLEMS: dict[str, Json] = {
    "Example 1": {**UNIFORM, "mixing": [[1, 1], [-1, 1]], "source_variance": 1 / 3},
    "Example 2": {**UNIFORM, "mixing": [[1, -4], [1, 1]]},
    "Example 3": {**UNIFORM, "mixing": [[1, 1, 0.1], [-1, 1, 0.2], [0.1, 0.2, 1]], "threshold": 0.01},
    "Uniform": {**UNIFORM, **random(4)},
    "Laplace": {**LAPLACE, **random(4)},
    "Jump": {**LAPLACE, **random(4), **SEPARATED, "jump_at": 10_000},
    "Noise": {**LAPLACE, **random(4, 3), "snr_db": 20},
    "Drift": {**LAPLACE, **random(4), **SEPARATED, "drift": 1e-5},
}
# The saddle kick was developed with the seed 11, on Laplace and uniform sources. It never saw the last three problems.
JUMPS: dict[str, Json] = {
    "2 Laplace": {**LAPLACE, **random(2)},
    "4 Laplace": {**LAPLACE, **random(4)},
    "8 Laplace": {**LAPLACE, **random(8)},
    "2 uniform": {**UNIFORM, **random(2)},
    "4 uniform": {**UNIFORM, **random(4)},
    "3 Laplace, noise at 25 dB": {**LAPLACE, **random(3, 3), "snr_db": 25},
    "3 of kurtosis 1": {**LAPLACE, **random(3), "source_kurtosis": 1},
    "3 of kurtosis -0.6": {**UNIFORM, **random(3), "source_kurtosis": -0.6},
}


def algorithms_for(problem: Json) -> list[str]:
    return [name for name in ONLINE if name != "mm" or problem["nonlinearity"] == "tanh"]


def settings(count: int, steps: tuple[float, float], problem: Json) -> dict[str, list[float]]:
    """Values of the parameter that sets each algorithm's memory, from the longest memory to the shortest."""
    values = {"step_size": np.geomspace(*steps, count)}
    if "initial" in problem:
        values["orica_forgetting"] = values["step_size"] / 10
    else:
        values["orica_decay"] = np.linspace(1, 0.4, count)
    if "mm" in algorithms_for(problem):
        values["mm_decay"] = np.linspace(0.9, 0.2, count)
    return {name: [float(f"{value:.3g}") for value in each] for name, each in values.items()}


def plain(algorithm: str, problem: Json) -> Json:
    """On a problem that starts separated and then changes, orica keeps one forgetting factor."""
    return {"algorithm": algorithm, **({"orica_decay": 0} if algorithm == "orica" and "initial" in problem else {})}


def race(name: str, problem: Json, folder: Path) -> pd.DataFrame:
    """Each solver at its best settings, measured on trials that had no part in choosing them."""
    solvers = {}
    for algorithm in algorithms_for(problem):
        solvers[algorithm] = plain(algorithm, problem)
        solvers[f"{algorithm} random"] = {**solvers[algorithm], "kicks": True}
        solvers[f"{algorithm} guided"] = {**solvers[algorithm], "kick": "guided", "kick_size": 1}
    solvers |= {method: {"algorithm": method, "refit_growth": 1.25} for method in ("fastica", "picard")}
    grid: Json = {
        "setting": {"zip": settings(25, (0.0005, 2.048), problem)},
        "step_decay": ["1", "1/(1+n/30)", "1/(1+n/300)"],
        "whiteness": [False, True],
        "kick": ["additive", "relative", "rotation"],
        "kick_size": [0.1, 1],
    }
    sweep = {"seed": SEED, "trials": 400, "samples": 60_000, "stop": "race", "record": "none"}
    if "snr_db" in problem:
        sweep["measure"] = "mean_ici"
    results = icasweep.run({**sweep, "solvers": solvers, "fixed": problem, "grid": grid}, folder / f"race {name}.h5")
    ranking = icasweep.ranking(results).set_index("solver")
    figures = ["median", "median_low", "median_high", "median_work_to_settle"]
    return ranking[[*figures, *grid["setting"]["zip"], "step_decay", "whiteness", "kick", "kick_size"]]


def recovery(name: str, problem: Json, folder: Path) -> pd.DataFrame:
    """The time to recover from a jump, with each solver as quick as it can be at a given steady error."""
    problem = {**problem, **SEPARATED}
    solvers = {}
    for algorithm in algorithms_for(problem):
        for whiteness in [False, True] if algorithm in ("infomax", "momentum", "adam", "saddle_kick") else [None]:
            own = plain(algorithm, problem) | ({"whiteness": True} if whiteness else {})
            label = algorithm + (" white" if whiteness else "")
            solvers[label] = own
            if algorithm != "saddle_kick":  # only kicks that never fade can help after a jump
                steady_kicks = {"kick": "rotation", "kick_size": 0.02, "kick_decay": "1", "kick_times": "200*k"}
                solvers[f"{label} kicked"] = own | steady_kicks
    # The jump comes halfway, so that the steady error is that of the time in which the solvers recover.
    sweep = {"samples": 2 * JUMP_AT, "record": "none", "fixed": problem}
    values = settings(29, (0.0005, 0.064), problem)
    tuning = {**sweep, "seed": SEED + 1, "trials": 8, "solvers": solvers, "grid": {"setting": {"zip": values}}}
    errors = icasweep.run(tuning, folder / f"steady {name}.h5").mean_ici.mean("trial")

    dimension = problem["mixing"]["random"]["dimension"]
    chosen = {}
    for share in (10, 17, 30):  # of the threshold
        for label, solver in solvers.items():
            within = np.flatnonzero(errors.sel(solver=label) <= 0.01 * dimension * (dimension - 1) / 2 / share)
            if within.size > 0:
                key = {"orica": "orica_forgetting", "mm": "mm_decay"}.get(solver["algorithm"], "step_size")
                if within[-1] == len(errors.setting) - 1:
                    raise ValueError(f"{label} might be quicker beyond its range of {key}")
                chosen[f"{label} {share}"] = {**solver, key: values[key][within[-1]]}
    jumps = {**sweep, "seed": SEED, "trials": 96, "solvers": chosen, "grid": {"jump_angle": [0, 20, 45]}}
    results = icasweep.run({**jumps, "fixed": {**problem, "jump_at": JUMP_AT}}, folder / f"jump {name}.h5")
    times = (10 * results.settled_at - JUMP_AT).clip(min=0).sel(jump_angle=[20, 45])
    table = times.median("trial").to_pandas()
    table["steady error"] = results.mean_ici.sel(jump_angle=0).mean("trial").to_pandas()
    # A smaller error than the one allowed may be quicker, since noise then unsettles fewer trials.
    shares, is_ours = table.index.str.split().str[-1].astype(int), table.index.str.startswith("saddle_kick")
    rows = []
    for share, angle in itertools.product((10, 30), (20, 45)):
        ours, rival = (table[(shares >= share) & side].sort_values(angle).iloc[0] for side in (is_ours, ~is_ours))
        steady = ours["steady error"], rival["steady error"]
        rows.append((share, angle, ours[angle], rival.name, rival[angle], rival[angle] / ours[angle], *steady))
    columns = ["threshold / error", "angle", "saddle_kick", "best rival", "its time", "ratio", "our error", "its error"]
    return pd.DataFrame(rows, columns=columns)


def main(folder: Path, wanted: list[str]) -> None:
    folder.mkdir(exist_ok=True)
    warnings.simplefilter("ignore")
    for measure, problems in ((recovery, JUMPS), (race, PROBLEMS)):
        for name, problem in problems.items():
            if not wanted or name in wanted:
                print(name, measure(name, problem, folder).to_string(na_rep=""), sep="\n", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
