"""The strongest peer: a sweep in JAX, compiled whole, with the runs of a trial sharing their samples.

    python jax_peer.py D BATCH_SIZE RUNS SCORE

Prints the nanoseconds of a step in float32, which is JAX's default, for the best of a few formulations and array
sizes. The cubic score has uniform sources, and tanh has Laplace ones. In its favour, compilation is not counted and
there are no kicks.
"""

import functools
import itertools
import operator
import sys
import timeit
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import jax
import jax.numpy as jnp

UPDATES = 200
Score = Callable[[jax.Array], jax.Array]
State = tuple[jax.Array, jax.Array]


def total(terms: Iterable[jax.Array]) -> jax.Array:
    return functools.reduce(operator.add, terms)


def by_entries(transfer: jax.Array, batch: jax.Array, score: Score, step: jax.Array) -> jax.Array:
    """Written out, which XLA fuses best when it is small. The axes are (i, j, run, trial) and (l, j, trial)."""
    axis = range(len(transfer))
    outputs = [[total(row[j] * sample[j] for j in axis) for row in transfer] for sample in batch]
    gradient = [[total(score(y[i]) * y[k] for y in outputs) / len(batch) for k in axis] for i in axis]

    def entry(i: int, j: int) -> jax.Array:
        return transfer[i, j] + step * (transfer[i, j] - total(gradient[i][k] * transfer[k, j] for k in axis))

    return jnp.array([[entry(i, j) for j in axis] for i in axis])


def by_sums(transfer: jax.Array, batch: jax.Array, score: Score, step: jax.Array) -> jax.Array:
    outputs = jnp.einsum("ijrt,ljt->ilrt", transfer, batch)
    gradient = jnp.einsum("ilrt,klrt->ikrt", score(outputs), outputs) / len(batch)
    return transfer + step * (transfer - jnp.einsum("ikrt,kjrt->ijrt", gradient, transfer))


def by_matrices(transfer: jax.Array, batch: jax.Array, score: Score, step: jax.Array) -> jax.Array:
    """For the library's matrix products, the axes are (run, trial, i, j) and (trial, j, l)."""
    outputs = transfer @ batch
    return transfer + step * (transfer - (score(outputs) @ outputs.mT / batch.shape[-1]) @ transfer)


@dataclass(frozen=True)
class Peer:
    d: int
    batch_size: int
    runs: int
    score: str

    def step_time(self, trials: int, form: Callable[[jax.Array, jax.Array, Score, jax.Array], jax.Array]) -> float:
        d, matrices_last = self.d, form is by_matrices
        step_sizes = jnp.geomspace(0.001, 0.002, self.runs).reshape(-1, *[1] * (3 if matrices_last else 1))
        shape = (trials, d, self.batch_size) if matrices_last else (self.batch_size, d, trials)
        columns, rows = (-1, -1) if matrices_last else (1, 0)

        def update(n: jax.Array, state: State) -> State:
            transfer, last_miss = state
            key = jax.random.fold_in(jax.random.key(0), n)
            if self.score == "tanh":
                transfer = form(transfer, jax.random.laplace(key, shape), jnp.tanh, step_sizes)
            else:
                transfer = form(transfer, jax.random.uniform(key, shape, minval=-1), lambda y: y**3, step_sizes)
            power = transfer * transfer
            return transfer, jnp.where((power.sum(columns) / power.max(columns)).sum(rows) > d + 0.01, n, last_miss)

        first = jnp.tile(0.2 / d + 0.6 * jnp.eye(d), (self.runs, trials, 1, 1))
        start = (first if matrices_last else first.transpose(2, 3, 0, 1), jnp.zeros((self.runs, trials), int))
        sweep = jax.jit(
            lambda state: jax.lax.scan(lambda now, n: (update(n, now), None), state, jnp.arange(UPDATES))[0]
        )
        seconds = min(timeit.repeat(lambda: jax.block_until_ready(sweep(start)), number=1, repeat=3))
        return 1e9 * seconds / (UPDATES * self.runs * trials)

    def best_step_time(self) -> float:
        cpu_sizes = [2**8, 2**10, 2**12] if self.d <= 8 else [self.runs]
        sizes = cpu_sizes if jax.default_backend() == "cpu" else [2**18, 2**20, 2**22]
        small = self.d**2 * self.batch_size <= 200
        forms = [by_entries if small else by_matrices, *([by_sums] if self.d <= 8 else [])]
        return min(self.step_time(max(1, size // self.runs), form) for size, form in itertools.product(sizes, forms))


if __name__ == "__main__":
    d, batch_size, runs = map(int, sys.argv[1:4])
    print(f"{Peer(d, batch_size, runs, sys.argv[4]).best_step_time():.5g}")
