"""The functions that read a results file."""

from __future__ import annotations

import os
import tempfile
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arguments import FilePath, Where, conditions_of, path_of, plain

# These two take most of a second to import, which users of ICA alone should not pay.
if TYPE_CHECKING:
    import pandas
    import xarray

Results: TypeAlias = Union[FilePath, "xarray.Dataset"]
_MOST_BYTES_LOADED = 1 << 30


def file_of(results: Results) -> Path:
    if isinstance(results, str | os.PathLike):
        return path_of(results)
    if getattr(results, "encoding", {}).get("whole_sizes", ()) != getattr(results, "sizes", None):
        raise ValueError("give the results file, or the whole Dataset of `run` or `load`; `where` chooses a part")
    file = Path(results.encoding["source"])
    if _version_of(file) != results.encoding["version"]:
        raise ValueError(f"{file} has changed since this Dataset was read from it; give the file, or load it again")
    return file


def _version_of(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_ino, status.st_mtime_ns


def warn_of(cautions: Iterable[str], category: type[Warning] = UserWarning, stacklevel: int = 3) -> None:
    for caution in cautions:
        warnings.warn(caution, category, stacklevel=stacklevel)


def load(file: FilePath) -> xarray.Dataset:
    """Gives the results in a file, finished or not, with the dimensions (trial, solver, each axis of the grid).

    Up to 1 GiB is read at once. A larger file stays open, and is read as its values are used.
    """
    import xarray

    path = path_of(file).absolute()
    warn_of(_core.check_results(path))
    version = _version_of(path)
    results = xarray.open_dataset(path, engine="netcdf4")
    if results.nbytes <= _MOST_BYTES_LOADED:
        with results:
            results.status.load()  # first, since a running sweep writes it last
            results.load()
    if results.attrs["format_version"] == 1:
        for name, values in _core.current_variables(path).items():
            attributes = results[name].attrs if name in results else {}
            results[name] = (results.status.dims, values.reshape(results.status.shape), attributes)
    results.encoding.update(source=str(path), whole_sizes=dict(results.sizes), version=version)
    return results


def summarise(results: Results, where: Where, measure: str, stacklevel: int = 4, **options: Any) -> _core.Summary:
    """Gives its cautions as warnings. `options` are the other fields of the library's SummaryOptions."""
    found = _core.summarise(file_of(results), conditions_of(where), measure, **options)
    warn_of(found.facts()["cautions"], stacklevel=stacklevel)
    return found


def summary(
    results: Results,
    *,
    where: Where = None,
    cell: int | None = None,
    measure: str = "",
    verdict: str = "",
    sort: str = "",
    reverse: bool = False,
    top: int | None = None,
) -> pandas.DataFrame:
    """Gives a row for each cell and challenger, with the columns and options of `icasweep summary --csv`.

    `where` is a dict such as ``{"step_size": [0.001, 0.002]}``, or conditions such as ``"step_size<0.01"``. The main
    finding is in ``attrs["headline"]``, and cautions are given as warnings.
    """
    import pandas

    found = summarise(results, where, measure, cell=cell, verdict=verdict, sort=sort, reverse=reverse, top=top)
    headline, columns = found.facts()["headline"], found.table(None)
    del found  # it is as large as the table, which pandas is about to copy
    table = pandas.DataFrame(columns)
    table.attrs["headline"] = headline
    return table


def ranking(results: Results, *, where: Where = None, measure: str = "") -> pandas.DataFrame:
    """Gives a row for each problem and solver, at that solver's best settings; within a problem the best is first."""
    import pandas

    rows = []
    for entry in summarise(results, where, measure, needs_few_details=True).ranking():
        settings = entry.pop("parameters") | entry.pop("labels")
        settings = {f"grid_{name}" if name in entry else name: value for name, value in settings.items()}
        rows.append({"problem": entry["problem"], "solver": entry["solver"], **settings, **entry})
    return pandas.DataFrame(rows)


def replay(
    results: Results,
    *,
    cell: int | None = None,
    where: Where = None,
    trial: int = 0,
    solver: str = "",
    algorithms: Sequence[FilePath] = (),
) -> xarray.Dataset:
    """Runs one trial of one cell again, and gives every iteration and kick of all the solvers, or of one.

    Choose the cell by its number or by `where`. `algorithms` are the files of the plug-ins that the trial runs.
    """
    import xarray

    choice = _core.TrialChoice(conditions_of(where), cell, trial, solver, [path_of(file) for file in algorithms])
    with tempfile.TemporaryDirectory() as folder:
        _core.write_replay(file_of(results), choice, Path(folder, "replay.h5"))
        return xarray.load_dataset(Path(folder, "replay.h5"), engine="netcdf4")


def observations(
    results: Results,
    *,
    cell: int | None = None,
    where: Where = None,
    trial: int = 0,
    solver: str = "",
    samples: int | None = None,
    mixing_at: int | Sequence[int] = 0,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Gives what one trial saw: its observations x as channels × samples, and its mixing matrix A.

    x has the trial's whole budget, or its first `samples`, with any noise, drift and jump. A is the mixture at the
    sample `mixing_at`, counted from 0; a rising list of samples gives a stack of matrices. `solver` matters only where
    the solvers have batch sizes or budgets of their own, and is the baseline by default.
    """
    choice = _core.TrialChoice(conditions_of(where), cell, trial, solver, [])
    x, matrices = _core.observations(file_of(results), choice, samples, plain(np.ravel(mixing_at)))
    return x, np.reshape(matrices, (*np.shape(mixing_at), len(x), len(x)))
