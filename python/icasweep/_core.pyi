from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

_Array: TypeAlias = NDArray[np.float64]
_Note: TypeAlias = Callable[[str], object]
__version__: str

class Sweep: ...

class JobOptions:
    tasks: int
    shards: int
    partition: str
    account: str
    directives: list[str]
    setup: list[str]
    launcher: str
    max_requeues: int
    program: Path

def read_sweep(file: Path | str, text: str | None, overrides: list[str], output: Path | None, /) -> Sweep: ...
def run(
    sweep: Sweep, output: Path, threads: int | None, device: str, note: _Note, bar: Callable[[float, str], object], /
) -> None: ...
def plan(sweep: Sweep, output: Path | None, /) -> str: ...
def theory_json(sweep: Sweep, where: list[str], /) -> str: ...
def submit(
    sweep: Sweep, output: Path, time: str, job: JobOptions, scheduler: str, device: str, dry_run: bool, note: _Note, /
) -> str | None: ...

class Summary:
    def table(self, names: set[str] | None, /) -> dict[str, Any]: ...
    def ranking(self) -> list[dict[str, Any]]: ...
    def facts(self) -> dict[str, Any]: ...

class TrialChoice:
    def __init__(self, where: list[str], cell: int | None, trial: int, solver: str, plug_ins: list[Path], /): ...

def summarise(file: Path, where: list[str], measure: str, **options: Any) -> Summary: ...
def curves(file: Path, choice: TrialChoice, measure: str, /) -> dict[str, Any]: ...
def check_results(file: Path, /) -> list[str]: ...
def current_variables(file: Path, /) -> dict[str, NDArray[Any]]: ...
def write_replay(file: Path, choice: TrialChoice, output: Path, /) -> None: ...
def observations(
    file: Path, choice: TrialChoice, samples: int | None, mixing_at: list[int], /
) -> tuple[_Array, list[_Array]]: ...

class SeparationOptions:
    common_units: bool
    breaks: list[int]
    variance_share: float
    def __init__(self, parameters: str, /): ...
    def choose_model(self, name: str, /) -> None: ...

class Whitening:
    mean: _Array
    forward: _Array
    backward: _Array
    dropped: _Array

class Findings:
    ending: str
    notes: list[str]
    warnings: list[str]
    agreement: list[float]

class Separation:
    sources: _Array
    unmixing: _Array
    mixing: _Array
    whitening: Whitening
    findings: Findings
    iterations: int
    converged: bool
    model: str
    def without(self, samples: NDArray[Any], components: set[int], /) -> _Array: ...

def separate(samples: NDArray[Any], options: SeparationOptions, channels: list[str], /) -> Separation: ...

class Stream:
    updates: int
    restarts: int
    def __init__(self, first_fit: Separation = ..., /): ...
    def continued(self, samples: NDArray[Any], options: SeparationOptions, /) -> Stream: ...
    def has_estimate(self) -> bool: ...
    def mean(self) -> _Array: ...
    def matrices(self) -> tuple[_Array, _Array]: ...
