"""Times whole `icasweep run` processes. Run by scripts/benchmark; docs/performance.md explains the tables.

python sweep_speed.py BIN_FOLDER [peers] [algorithms] [shapes] [disturbances] [scaling]
"""

import importlib.util
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

ONE_CORE = ("taskset", "-c", str(max(os.sched_getaffinity(0))))
LAPLACE: dict[str, object] = {"nonlinearity": "tanh", "source_kurtosis": 3}
AVX2 = {"ICASWEEP_INSTRUCTION_SET": "AVX2", "XLA_FLAGS": "--xla_cpu_max_isa=AVX2", "ONEDNN_MAX_CPU_ISA": "AVX2"}


@dataclass(frozen=True)
class Case:
    """A grid of step sizes, each run with and without kicks: two runs for each cell."""

    d: int = 2
    batch_size: int = 10
    runs: int = 32
    trials: int = 0  # 0: as many as take about `seconds`
    iterations: int = 20_000
    seconds: float = 3
    steps: tuple[float, float] = (0.001, 0.002)
    fixed: dict[str, object] = field(default_factory=dict)
    record: object = None
    axis: str = "step_size"

    def sweep(self) -> dict[str, object]:
        mixing = [[0.2 / self.d + 0.6 * (i == j) for j in range(self.d)] for i in range(self.d)]
        step_sizes = {"geomspace": [*self.steps, self.runs // 2]} if self.runs > 2 else [self.steps[0]]
        return {
            "trials": self.trials,
            "iterations": self.iterations,
            "fixed": {"mixing": mixing, "batch_size": self.batch_size, "kick_size": 0.1 / self.d, **self.fixed},
            "grid": {self.axis: step_sizes},
            **({"record": self.record} if self.record else {}),
        }

    def flops(self) -> float:
        """Of the three products in a step as the equation has them, whatever the solver saves."""
        return 2.0 * self.d**2 * (2 * self.batch_size + self.d)


@dataclass(frozen=True)
class Timing:
    case: Case
    seconds: float
    megabytes: float

    def per_step(self) -> float:
        return 1e9 * self.seconds / (self.case.runs * self.case.trials * self.case.iterations)


class Bench:
    def __init__(self, programs: Path) -> None:
        self.programs = programs
        self.environment = dict(os.environ)

    def run(self, case: Case, launcher: Sequence[str] = ONE_CORE, options: Sequence[str] = ()) -> Timing:
        with tempfile.TemporaryDirectory() as folder:
            sweep = Path(folder, "sweep.json")
            sweep.write_text(json.dumps(case.sweep()))
            command = [
                *launcher,
                str(self.programs / "icasweep"),
                "run",
                str(sweep),
                "-o",
                f"{folder}/out.h5",
                *options,
            ]
            start = time.perf_counter()
            process = subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=self.environment
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            if status != 0:
                raise RuntimeError(f"{command} failed on {case}")
        return Timing(case, seconds, usage.ru_maxrss / 1e3)

    def sized(self, case: Case) -> Case:
        if case.trials:
            return case
        probe = self.run(replace(case, trials=4))
        while probe.seconds < case.seconds / 8:
            probe = self.run(replace(case, trials=probe.case.trials * 4))
        return replace(case, trials=8 * max(1, round(probe.case.trials / 8 * case.seconds / probe.seconds)))

    def step_time(self, case: Case) -> float:
        case = self.sized(case)
        return min(self.run(case).per_step() for _ in range(2))

    def number_from(self, *command: object) -> float:
        return float(subprocess.check_output([*ONE_CORE, *map(str, command)], text=True, env=self.environment))

    def jax(self, script: str, case: Case, variant: object) -> float:
        if not importlib.util.find_spec("jax"):
            return math.nan
        path = Path(__file__).with_name(script)
        return self.number_from(sys.executable, "-B", path, case.d, case.batch_size, case.runs, variant)

    def eigen(self, case: Case) -> float:
        return min(self.number_from(self.programs / "eigen_loop", case.d, case.batch_size) for _ in range(2))


def cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    if math.isnan(cell):
        return "-"
    return f"{cell:.3g}" if cell < 999 else f"{cell:,.0f}"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(cell_text, cells)) + " |", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|")


def peers(bench: Bench) -> None:
    cases = [Case(), *(Case(d, fixed=LAPLACE) for d in (2, 3, 4)), Case(8), Case(8, fixed=LAPLACE)]
    cases += [Case(32, 100, iterations=2000, fixed=LAPLACE), Case(128, 256, trials=1, iterations=1500, fixed=LAPLACE)]
    version = subprocess.check_output([bench.programs / "icasweep", "--version"], text=True)
    for limits in ({}, AVX2) if "AVX-512" in version else ({},):
        bench.environment = {**os.environ, **limits}
        peak = bench.number_from(bench.programs / "fma_peak")
        print(f"\nWith {'AVX2' if limits else 'the best instruction set'}, the core's peak is {peak:.0f} GFLOP/s.")
        header("d", "L", "Score", "ns per step", "JAX", "× JAX", "% of peak")
        for case in map(bench.sized, cases):
            score = case.fixed.get("nonlinearity", "cubic")
            before = bench.run(case).per_step()
            jax = bench.jax("jax_peer.py", case, score)
            ours = min(before, bench.run(case).per_step())
            row(case.d, case.batch_size, score, ours, jax, jax / ours, 100 * case.flops() / ours / peak)
    bench.environment = dict(os.environ)


def algorithms(bench: Bench) -> None:
    dimensions = (2, 4, 8)
    header("ns per step, and × JAX", *(f"d = {d}" for d in dimensions))
    own_axes = {"orica": ("orica_forgetting", (0.01, 0.02)), "mm": ("mm_decay", (0.4, 0.8))}
    for name in ("easi", "momentum", "adam", "orica", "mm"):
        axis, steps = own_axes.get(name, (Case.axis, Case.steps))
        cells = []
        for d in dimensions:
            case = Case(d, iterations=5000, seconds=0.7, steps=steps, axis=axis, fixed={**LAPLACE, "algorithm": name})
            ours = bench.step_time(case)
            cells.append(f"{cell_text(ours)}, {cell_text(bench.jax('jax_rivals.py', case, name) / ours)}×")
        row(f"`{name}`", *cells)

    header("Speed, as a share of built-in infomax's", *(f"d = {d}" for d in dimensions))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [bench.programs / "icasweep", "init", "--algorithm", f"{folder}/mine.hpp"], check=True, capture_output=True
        )
        own: dict[str, dict[str, object]] = {
            "The starter plug-in": {"algorithm": {"file": f"{folder}/mine.hpp"}},
            "A typed `tanh(y)`": {"nonlinearity": {"formula": "tanh(y)"}},
        }
        plain = [bench.sized(Case(d, seconds=0.7, fixed=LAPLACE)) for d in dimensions]
        for name, fixed in own.items():
            row(name, *(bench.step_time(c) / bench.step_time(replace(c, fixed=LAPLACE | fixed)) for c in plain))


def shapes(bench: Bench) -> None:
    header("Shape", "ns per step", "× Eigen")
    sizes = {
        **{f"d = {d}": Case(d, iterations=5000) for d in (2, 3, 4, 5, 8, 12, 16, 24)},
        "d = 64": Case(64, iterations=1000),
        "d = 256": Case(256, runs=8, iterations=300),
        "d = 256, L = 1,000": Case(256, 1000, runs=2, trials=2, iterations=200),
        "L = 1": Case(batch_size=1),
        "L = 1,000": Case(batch_size=1000, iterations=2000),
        "2 runs for each trial": Case(runs=2),
        "3 trials of 10,000 cells": Case(runs=20_000, trials=3),
        "One trial of 10⁸ iterations": Case(runs=2, trials=1, iterations=10**8),
    }
    for name, case in sizes.items():
        ours = bench.step_time(case)
        row(name, ours, bench.eigen(case) / ours)

    dimensions = (2, 3, 4, 8)
    header("Time, as a multiple of the plain case's", *(f"d = {d}" for d in dimensions))
    plain = [Case(d, seconds=1.5) for d in dimensions]
    base = [bench.step_time(case) for case in plain]
    settings: dict[str, dict[str, object]] = {
        "Double precision": {"precision": "double"},
        "Whiteness": {"whiteness": True},
        "tanh": {"nonlinearity": "tanh"},
        "Extended": {"nonlinearity": "extended"},
        "Kurtosis −1.7": {"source_kurtosis": -1.7},
        "Kurtosis 3": {"source_kurtosis": 3},
        "Rotation kicks": {"kick": "rotation"},
        "Guided kicks": {"kick": "guided"},
        "Decaying step": {"step_decay": "1/(1+n/1000)"},
        "`max_norm`": {"max_norm": 10},
    }
    variants = {name: [replace(case, fixed=fixed) for case in plain] for name, fixed in settings.items()}
    variants["Random mixing"] = [replace(case, fixed={"mixing": {"random": {"dimension": case.d}}}) for case in plain]
    variants["Most trials diverge early"] = [replace(case, steps=(0.2, 2)) for case in plain]
    full = {"checkpoints": "all", "ici_trials": "all", "unmixing_trials": 0}
    variants["ICI at every update"] = [replace(case, record=full) for case in plain]
    for name, cases in variants.items():
        row(name, *(bench.step_time(case) / alone for case, alone in zip(cases, base, strict=True)))


def disturbances(bench: Bench) -> None:
    cases = {"d = 2, cubic": Case(seconds=1)} | {f"d = {d}, tanh": Case(d, seconds=1, fixed=LAPLACE) for d in (2, 4, 8)}
    cases |= {"d = 32, L = 100": Case(32, 100, iterations=1000, seconds=1, fixed=LAPLACE)}
    cases |= {"d = 4, 2 runs": Case(4, runs=2, seconds=1, fixed=LAPLACE)}
    header("Time, as a multiple of the plain case's", *cases)
    plain = [bench.sized(case) for case in cases.values()]
    settings: dict[str, dict[str, object]] = {
        "Drift": {"drift": 1e-6},
        "An early jump": {"jump_at": 1000},
        "Noise": {"snr_db": 30},
        "Noise and outliers": {"snr_db": 30, "outlier_share": 0.001, "outlier_size": 1},
        "A `source_law`": {"source_kurtosis": -1.2, "source_law": {"quantile": "u^2"}},
    }
    for name, fixed in settings.items():
        row(name, *(bench.step_time(replace(c, fixed=c.fixed | fixed)) / bench.step_time(c) for c in plain))


def scaling(bench: Bench) -> None:
    header("Measure", "Result")
    long = bench.sized(Case(seconds=20))
    alone = bench.run(long).seconds
    row("Two threads, × one core", alone / bench.run(long, (), ("--threads", "2")).seconds)
    row("`mpirun -n 2`, × one core", alone / bench.run(long, ("mpirun", "--allow-run-as-root", "-n", "2")).seconds)
    tiny = Case(runs=2, trials=8, iterations=1000)
    row("A tiny sweep, in seconds", statistics.median(bench.run(tiny, ()).seconds for _ in range(11)))

    small = Case(trials=1024)
    small_seconds = min(bench.run(small).seconds for _ in range(3))
    for name, case in {
        "cells": replace(small, runs=320),
        "trials": replace(small, trials=10_240),
        "iterations": replace(small, iterations=200_000),
    }.items():
        row(f"Ten times the {name}, × the time", bench.run(case).seconds / small_seconds)
    row("MB at 10⁸ trials", bench.run(Case(runs=2, trials=10**8, iterations=10), ()).megabytes)
    row("MB at 10⁸ iterations", bench.run(Case(runs=2, trials=1, iterations=10**8)).megabytes)


def main(programs: str, *chosen: str) -> None:
    tables = {table.__name__: table for table in (peers, algorithms, shapes, disturbances, scaling)}
    if unknown := set(chosen) - set(tables):
        sys.exit(f"{', '.join(unknown)}: choose from {', '.join(tables)}")
    subprocess.run([f"{programs}/icasweep", "--version"], check=True)
    for name in chosen or tables:
        tables[name](Bench(Path(programs)))


if __name__ == "__main__":
    main(*sys.argv[1:])
