"""Times sweeps on convolutive mixtures beside JAX in complex64. Run it on one core, with icasweep on PATH.

Both share a trial's samples among its runs, and judge every update. JAX has the best of three formulations and three
array sizes, and its compilation is not counted. icasweep is timed as a whole process.
"""

import itertools
import json
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import jax
import jax.numpy as jnp
from jax_peer import total

UPDATES, BATCH = 100, 10
SHAPES = ((2, 32, 16), (2, 32, 2), (3, 32, 16), (2, 256, 16), (4, 64, 16), (8, 32, 16))  # d, bins, runs
Form = Callable[[jax.Array, jax.Array], jax.Array]


def powers(values: jax.Array) -> jax.Array:
    return values.real**2 + values.imag**2


def by_entries(v: jax.Array, s: jax.Array) -> jax.Array:
    """Each form gives F V. The axes are (i, j, run, trial, bin) and (j, l, trial, bin)."""
    axis = range(len(v))
    y = [total(row[j] * s[j][:, None] for j in axis) for row in v]
    scores = [each * jax.lax.rsqrt(powers(each).mean(-1, keepdims=True)) for each in y]
    gradient = [[(scores[i] * y[k].conj()).mean(0) for k in axis] for i in axis]
    return jnp.array([[total(gradient[i][k] * v[k, j] for k in axis) for j in axis] for i in axis])


def by_sums(v: jax.Array, s: jax.Array) -> jax.Array:
    y = (v[:, :, None] * s[None, :, :, None]).sum(1)
    gradient = ((y * jax.lax.rsqrt(powers(y).mean(-1, keepdims=True)))[:, None] * y.conj()[None]).mean(2)
    return (gradient[:, :, None] * v[None]).sum(1)


def by_matrices(v: jax.Array, s: jax.Array) -> jax.Array:
    y = jnp.einsum("ijrtf,jltf->ilrtf", v, s)
    gradient = jnp.einsum("ilrtf,klrtf->ikrtf", y * jax.lax.rsqrt(powers(y).mean(-1, keepdims=True)), y.conj())
    return jnp.einsum("ikrtf,kjrtf->ijrtf", gradient / BATCH, v)


def jax_time(d: int, bins: int, runs: int, trials: int, form: Form) -> float:
    steps = jnp.geomspace(0.01, 0.05, runs)[:, None, None]

    def update(state: tuple[jax.Array, jax.Array], n: jax.Array) -> tuple[tuple[jax.Array, jax.Array], None]:
        v, last_miss = state
        first, second = jax.random.split(jax.random.fold_in(jax.random.key(0), n))
        scales = jnp.sqrt(jax.random.exponential(second, (d, BATCH, trials, 1)))
        v += steps * (v - form(v, scales * jax.random.normal(first, (d, BATCH, trials, bins), jnp.complex64)))
        shares = (powers(v) / powers(v).sum(1, keepdims=True)).mean(-1)
        return (v, jnp.where((shares.sum(1) / shares.max(1)).sum(0) > d + 0.01, n, last_miss)), None

    start = jax.random.normal(jax.random.key(1), (d, d, runs, trials, bins), jnp.complex64) / d
    sweep = jax.jit(lambda v: jax.lax.scan(update, (v, jnp.zeros((runs, trials), int)), jnp.arange(UPDATES))[0])
    seconds = min(timeit.repeat(lambda: jax.block_until_ready(sweep(start)), number=1, repeat=3))
    return 1e9 * seconds / (UPDATES * runs * trials)


def our_time(d: int, bins: int, runs: int) -> float:
    trials, iterations = max(1, 2**17 // (d * d * bins * runs)), 4000
    sweep = {
        "trials": trials,
        "iterations": iterations,
        "solvers": {"infomax": {}},
        "fixed": {"mixing": {"convolutive": {"dimension": d, "bins": bins}}},
        "grid": {"step_size": {"geomspace": [0.01, 0.05, runs]}},
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sweep.json").write_text(json.dumps(sweep))
        start = time.perf_counter()
        command = ["icasweep", "run", "sweep.json", "-o", "out.h5", "--threads", "1"]
        subprocess.run(command, check=True, capture_output=True, cwd=folder)
        return 1e9 * (time.perf_counter() - start) / (iterations * runs * trials)


if __name__ == "__main__":
    print("| d, bins, runs | ns for each update | × JAX |\n|---|---|---|")
    for shape in SHAPES:
        forms = [by_sums, by_matrices, *([by_entries] if shape[0] <= 4 else [])]
        best = min(jax_time(*shape, trials, form) for trials, form in itertools.product((1, 4, 16), forms))
        ours = our_time(*shape)
        print(f"| {', '.join(map(str, shape))} | {ours:,.0f} | {best / ours:.1f} |", flush=True)
