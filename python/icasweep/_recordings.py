"""Separating an array as the command separates a file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import separation_options, unmasked
from ._results import warn_of


class Separation:
    """What `separate` found.

    `sources` is components × samples, and `model` is "instantaneous" or "room". `ending` says how the fit ended.
    """

    def __init__(self, samples: NDArray[Any], result: _core.Separation) -> None:
        self._samples, self._result = samples, result
        self.sources = result.sources.copy()
        self.model = result.model
        self.ending = result.findings.ending

    def without(self, components: int | Sequence[int]) -> NDArray[np.float64]:
        """Gives every channel without these components, which are counted from 0 as the rows of `sources` are."""
        return self._result.without(self._samples, set(np.ravel(components).tolist()))


def separate(
    recording: ArrayLike,
    sample_rate: float | None = None,
    *,
    n_components: int | None = None,
    model: str | None = None,
    threads: int | None = None,
) -> Separation:
    """Separates channels × samples as `icasweep separate` does, and so with the room model where the sound needs it.

    `model` is "instantaneous" or "room"; by default the data decide, if `sample_rate` is that of audio.
    """
    samples = np.array(unmasked(recording), float)
    if samples.ndim != 2:
        raise ValueError(f"the recording has the shape {samples.shape}; give channels × samples")
    options = separation_options(n_components, None, {}, sample_rate=sample_rate, threads=threads)
    if model is not None:
        options.choose_model(model)
    result = _core.separate(samples, options, [str(channel) for channel in range(len(samples))])
    warn_of(
        [*result.findings.notes, *result.findings.warnings, *([] if result.converged else [result.findings.ending])]
    )
    return Separation(samples, result)
