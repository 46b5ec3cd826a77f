"""The Amari index of icasweep.ICA and of Picard-O on six sources of 20,000 samples with an artefact."""

import argparse
import warnings
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from separation import Array, amari_index, by_picard, make_problem

from icasweep import ICA

Artefact: TypeAlias = Callable[[Array, np.random.Generator], Array]
TIME = np.linspace(0, 1, 20_000)


def glitch(x: Array, random: np.random.Generator) -> Array:
    channel = random.integers(len(x))
    x[channel, random.integers(len(TIME))] = 30 * x[channel].std()
    return x


def drift(x: Array, random: np.random.Generator) -> Array:
    return np.asarray(x + 10 ** random.uniform(-1, 2) * x.std() * np.outer(random.normal(size=len(x)), TIME))


ARTEFACTS: dict[str, Artefact] = {
    "None": lambda x, _: x,
    "One sample of one channel at 30 σ": glitch,
    "An offset of 50, and the last 20 samples zero": lambda x, _: (x + 50) * (TIME < TIME[-20]),
    "30% of the samples zero": lambda x, random: x * np.roll(TIME >= 0.3, random.integers(len(TIME))),
    "A linear drift of 0.1 to 100 σ": drift,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=100)
    arguments = parser.parse_args()
    print("| Artefact | Mean | Worst | Picard-O's mean |\n|---|---|---|---|")
    for name, spoil in ARTEFACTS.items():
        ours, peers = [], []
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.seeds):
            mixing, observations = make_problem(6, len(TIME), seed)
            observations = spoil(observations, np.random.default_rng([seed, 1]))
            ours.append(amari_index(ICA(random_state=1).fit(observations.T).components_, mixing))
            peers.append(amari_index(by_picard(observations), mixing))
        print(f"| {name} | {np.mean(ours):.4f} | {max(ours):.4f} | {np.mean(peers):.4f} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
