"""The functions that take a sweep."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _core
from ._arguments import FilePath, Where, conditions_of, json_of, path_of
from ._results import load

if TYPE_CHECKING:
    import xarray

Sweep: TypeAlias = Mapping[str, Any] | FilePath
Overrides: TypeAlias = Mapping[str, Any] | None


def _read(sweep: Sweep, overrides: Overrides, output: Path | None) -> _core.Sweep:
    assignments = [f"{key}={json_of(value)}" for key, value in (overrides or {}).items()]
    if isinstance(sweep, Mapping):
        return _core.read_sweep("sweep", json_of(sweep), assignments, output)
    return _core.read_sweep(path_of(sweep), None, assignments, output)


class _Display:
    """Notes on standard error and, in a terminal or a notebook, a bar that is drawn over itself."""

    def __init__(self, shown: bool) -> None:
        self._stream = sys.stderr if shown else None
        self._has_bar = self._stream is not None and (self._stream.isatty() or "ipykernel" in sys.modules)
        self._width = 0

    def note(self, sentence: str) -> None:
        self.erase()
        self._write(f"{sentence}\n")

    def bar(self, share: float, text: str) -> None:
        if self._has_bar:
            line = f"[{'#' * round(20 * min(share, 1)):20}] {text}"[: shutil.get_terminal_size().columns - 1]
            self._width = max(self._width, len(line))
            self._write(f"\r{line:{self._width}}")

    def erase(self) -> None:
        if self._width:
            self._write(f"\r{'':{self._width}}\r")
        self._width = 0

    def _write(self, text: str) -> None:
        if self._stream is not None:
            print(text, end="", file=self._stream, flush=True)


def run(
    sweep: Sweep,
    output: FilePath,
    *,
    overrides: Overrides = None,
    threads: int | None = None,
    device: str = "cpu",
    progress: bool | Callable[[float, str], object] = True,
) -> xarray.Dataset:
    """Runs, resumes or extends a sweep in the file `output`, and gives its results as `load` does.

    `sweep` is a sweep file, or a dict with the same keys, which may hold NumPy values. Files that a dict names are
    found in the working folder. `overrides` replaces values as `--set` does, as in ``{"trials": 100}``. By default
    every core is used. `progress` is False for silence, or a function that is given the share done and a line of text.

    Ctrl-C saves what is done and raises KeyboardInterrupt; the same call then continues. A faulty sweep raises
    ValueError.
    """
    file = path_of(output)
    display = _Display(progress is not False)
    show = progress if callable(progress) else display.bar
    try:
        _core.run(_read(sweep, overrides, file), file, threads, device, display.note, show)
    finally:
        display.erase()
    return load(file)


def plan(sweep: Sweep, output: FilePath | None = None, *, overrides: Overrides = None) -> str:
    """Checks a sweep, and gives a forecast of its time, memory and file size, and of what it would do to `output`."""
    file = None if output is None else path_of(output)
    return _core.plan(_read(sweep, overrides, file), file)


def theory(sweep: Sweep, *, where: Where = None, overrides: Overrides = None) -> list[dict[str, Any]]:
    """Gives the equilibria of each of a sweep's problems and their stability, as `icasweep theory --json` does."""
    return list(json.loads(_core.theory_json(_read(sweep, overrides, None), conditions_of(where))))


def submit(
    sweep: Sweep,
    output: FilePath,
    *,
    time: str | int,
    ntasks: int = 1,
    array: int | None = None,
    partition: str = "",
    account: str = "",
    directives: Sequence[str] = (),
    setup: Sequence[str] = (),
    launcher: str | None = None,
    max_requeues: int | None = None,
    scheduler: str = "slurm",
    device: str = "cpu",
    overrides: Overrides = None,
    program: FilePath | None = None,
    dry_run: bool = False,
) -> str | None:
    """Submits a sweep to Slurm or PBS with the options of `icasweep submit`, and gives the job's number.

    It gives None if `output` is finished. With `dry_run` it gives the script, and submits nothing. The job runs the
    `icasweep` program that was installed with this package, or else `program`.
    """
    job = _core.JobOptions()
    job.tasks, job.shards, job.partition, job.account = ntasks, array or 0, partition, account
    job.directives, job.setup = ([lines] if isinstance(lines, str) else list(lines) for lines in (directives, setup))
    job.launcher = job.launcher if launcher is None else launcher
    job.max_requeues = job.max_requeues if max_requeues is None else max_requeues
    job.program = _installed_program() if program is None else path_of(program)
    file = path_of(output)
    return _core.submit(
        _read(sweep, overrides, file), file, str(time), job, scheduler, device, dry_run, _Display(True).note
    )


def _installed_program() -> Path:
    """Not the first on PATH, which may be of another version."""
    for folder in Path(_core.__file__).parents:
        if (folder / "bin/icasweep").is_file():
            return folder / "bin/icasweep"
    raise FileNotFoundError("the icasweep program is not installed beside this package; give its path as `program`")
