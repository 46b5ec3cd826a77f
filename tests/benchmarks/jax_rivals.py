"""The other online algorithms in JAX, under the terms of jax_peer.py, with tanh and Laplace sources.

    python jax_rivals.py D BATCH_SIZE RUNS ALGORITHM

Each is written once, on matrices whose first two axes are (row, column), and is timed in each Form.
"""

import sys
import timeit
from collections.abc import Callable
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
from jax_peer import UPDATES, total

Matrix: TypeAlias = Any  # an array with the further axes (run, trial), or a NumPy matrix of such arrays
State: TypeAlias = list[Matrix]


class Form:
    """Products are sums of outer products, which XLA fuses."""

    def __init__(self, d: int) -> None:
        self.d = d
        self.eye = self.wrap(jnp.eye(d)[..., None, None])

    def wrap(self, array: jax.Array) -> Matrix:
        return array

    def unwrap(self, matrix: Matrix) -> Any:
        return matrix

    def each(self, function: Callable[[jax.Array], jax.Array], matrix: Matrix) -> Matrix:
        return function(matrix)

    def product(self, a: Matrix, b: Matrix) -> Matrix:
        return total(a[:, k : k + 1] * b[k : k + 1] for k in range(a.shape[1]))

    def mean_outer(self, a: Matrix, b: Matrix) -> Matrix:
        return self.product(a, b.swapaxes(0, 1)) / a.shape[1]

    def inverse_row(self, a: Matrix, i: int) -> Matrix:
        """Of a positive definite matrix, by Gauss and Jordan's elimination."""
        solved = self.eye[:, i : i + 1]
        for k in range(self.d):
            factors = (a[:, k : k + 1] - self.eye[:, k : k + 1]) / a[k : k + 1, k : k + 1]
            a, solved = a - factors * a[k : k + 1], solved - factors * solved[k : k + 1]
        return solved.swapaxes(0, 1)


class ByLibrary(Form):
    def product(self, a: Matrix, b: Matrix) -> Matrix:
        return jnp.einsum("ik...,kj...->ij...", a, b)


class ByEntries(Form):
    def wrap(self, array: jax.Array) -> Matrix:
        entries = np.empty(array.shape[:2], object)
        for place in np.ndindex(entries.shape):
            entries[place] = array[place]
        return entries

    def unwrap(self, matrix: Matrix) -> Any:
        return jnp.array(matrix.tolist())

    def each(self, function: Callable[[jax.Array], jax.Array], matrix: Matrix) -> Matrix:
        return np.frompyfunc(function, 1, 1)(matrix)


def dot(a: Matrix, b: Matrix) -> Matrix:
    return total(a[i : i + 1] * b[i : i + 1] for i in range(len(a)))


def gradient(form: Form, w: Matrix, x: Matrix) -> Matrix:
    y = form.product(w, x)
    return form.eye - form.mean_outer(form.each(jnp.tanh, y), y)


def momentum(form: Form, state: State, x: Matrix, step: Matrix, n: Matrix) -> State:
    w, velocity = state
    velocity = 0.9 * velocity + 0.1 * gradient(form, w, x)
    return [w + step * form.product(velocity, w), velocity]


def adam(form: Form, state: State, x: Matrix, step: Matrix, n: Matrix) -> State:
    w, mean, square = state
    g = gradient(form, w, x)
    mean, square = 0.9 * mean + 0.1 * g, 0.999 * square + 0.001 * g * g
    direction = mean / (form.each(jnp.sqrt, square / (1 - 0.999**n)) + 1e-8)
    return [w + step / (1 - 0.9**n) * form.product(direction, w), mean, square]


def easi(form: Form, state: State, x: Matrix, step: Matrix, n: Matrix) -> State:
    (w,) = state
    y = form.product(w, x)
    f, weight = form.each(jnp.tanh, y), 1 / (1 + step * dot(y, y))
    whitening = form.mean_outer(weight * y, y) - form.eye * weight.sum(1, keepdims=True) / x.shape[1]
    turning = form.mean_outer(f / (1 + step * abs(dot(y, f))), y)
    return [w - step * form.product(whitening + turning - turning.swapaxes(0, 1), w)]


def orica(form: Form, state: State, x: Matrix, step: Matrix, n: Matrix) -> State:
    """It makes two rounds of Newton and Schulz's iteration, which suffice for so little forgetting."""
    (w,) = state
    forgetting = 10 * step / (n * x.shape[1]) ** 0.6
    v = form.product(w, x)
    covariance = form.mean_outer(v, v)
    trace = total(covariance[i : i + 1, i : i + 1] for i in range(form.d))
    w = w + forgetting / (1 - forgetting) * form.product(form.eye - covariance / (1 + forgetting * (trace - 1)), w)
    y = form.product(w, x)
    f = -2 * form.each(jnp.tanh, y)
    turn = form.eye - x.shape[1] * forgetting * form.mean_outer(y / (1 + forgetting * (dot(f, y) - 1)), f)
    for _ in range(2):
        turn = 1.5 * turn - 0.5 * form.product(form.product(turn, turn.swapaxes(0, 1)), turn)
    return [form.product(turn, w)]


def mm(form: Form, state: State, x: Matrix, step: Matrix, n: Matrix) -> State:
    w, *covariances = state
    rho = (n + 1) ** (-400 * step)
    y = abs(form.product(w, x)) + 1e-10
    weights = form.each(jnp.tanh, y) / y
    covariances = [c + rho * (form.mean_outer(weights[i : i + 1] * x, x) - c) for i, c in enumerate(covariances)]
    for i, covariance in enumerate(covariances):
        solved = form.inverse_row(form.product(form.product(w, covariance), w.swapaxes(0, 1)), i)
        row = form.product(solved, w) / form.each(jnp.sqrt, solved[:, i : i + 1])
        w = w + form.eye[:, i : i + 1] * (row - w[i : i + 1])
    return [w, *covariances]


def step_time(form: Form, name: str, batch_size: int, runs: int, trials: int) -> float:
    d = form.d
    algorithm, kept = {
        "momentum": (momentum, 1),
        "adam": (adam, 2),
        "easi": (easi, 0),
        "orica": (orica, 0),
        "mm": (mm, d),
    }[name]
    step = form.wrap(jnp.geomspace(0.001, 0.002, runs).reshape(1, 1, -1, 1))

    def update(carried: tuple[State, jax.Array], n: jax.Array) -> tuple[tuple[State, jax.Array], None]:
        x = jax.random.laplace(jax.random.fold_in(jax.random.key(0), n), (d, batch_size, 1, trials))
        count = form.wrap((n + 1.0).reshape(1, 1, 1, 1))
        state = list(map(form.unwrap, algorithm(form, list(map(form.wrap, carried[0])), form.wrap(x), step, count)))
        power = state[0] ** 2
        return (state, jnp.where((power.sum(1) / power.max(1)).sum(0) > d + 0.01, n, carried[1])), None

    eye = jnp.tile(jnp.eye(d)[..., None, None], (runs, trials))
    start = ([0.2 / d + 0.6 * eye, *[eye * (name == "mm")] * kept], jnp.zeros((runs, trials), int))
    sweep = jax.jit(lambda carried: jax.lax.scan(update, carried, jnp.arange(UPDATES))[0])
    if not jnp.isfinite(sweep(start)[0][0]).all():
        raise ArithmeticError(f"{name} diverged")
    seconds = min(timeit.repeat(lambda: jax.block_until_ready(sweep(start)), number=1, repeat=2))
    return 1e9 * seconds / (UPDATES * runs * trials)


if __name__ == "__main__":
    d, batch_size, runs = map(int, sys.argv[1:4])
    forms = [
        Form(d),
        ByLibrary(d),
        *([ByEntries(d)] if d == 2 or (d <= 4 and sys.argv[4] in ("momentum", "adam")) else []),
    ]
    times = {form: step_time(form, sys.argv[4], batch_size, runs, max(1, 512 // runs)) for form in forms}
    best = min(times, key=times.__getitem__)
    print(f"{min(times[best], step_time(best, sys.argv[4], batch_size, runs, max(1, 8192 // d // runs))):.5g}")
