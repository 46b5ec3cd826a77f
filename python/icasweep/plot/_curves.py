"""How the solvers of one cell fare over time."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from .. import _core
from .._arguments import Where, conditions_of
from .._results import Results, file_of, warn_of
from ._labels import add_legend, label_logarithms, legend_entry, title

_AXIS_LABELS = {
    "settled_at": {"xlabel": "Samples", "ylabel": "Trials settled"},
    "time_to_recover": {"xlabel": "Samples since the jump", "ylabel": "Trials recovered"},
    "mean_ici": {"xlabel": "Mean ICI", "ylabel": "Trials at or below it"},
}


def _solvers(results: Results, cell: int | None, where: Where, measure: str) -> list[dict[str, Any]]:
    found = _core.curves(file_of(results), _core.TrialChoice(conditions_of(where), cell, 0, "", []), measure)
    warn_of(found["cautions"], stacklevel=4)
    return list(found["solvers"])


def settling(
    results: Results, *, cell: int | None = None, where: Where = None, measure: str = "", ax: Axes | None = None
) -> Axes:
    """Draws the share of each solver's trials that have settled, against samples, in one cell.

    Where the cell is judged by another `measure`, such as the time to recover from a jump, it draws that instead.
    """
    solvers = _solvers(results, cell, where, measure)
    measure, *others = sorted({solver["measure"] for solver in solvers})
    if others:
        raise ValueError(f"this cell's solvers are judged by {measure} and {others[0]}; choose one with `measure`")
    curves = [np.array(solver["curve"], float).reshape(-1, 4) for solver in solvers]
    curves = [curve[np.isfinite(curve[:, 0])] for curve in curves]
    ends = [2 * max(curve[:, 0].max(initial=1e-9) for curve in curves)] * len(curves)
    for index, solver in enumerate(solvers if measure != "mean_ici" else ()):
        curves[index][:, 0] *= solver["batchSize"]
        before = solver["beforeJump"] if measure == "time_to_recover" else 0
        ends[index] = (solver["iterations"] - before) * solver["batchSize"]
    start = min(curve[curve[:, 0] > 0, 0].min(initial=max(ends) / 5) for curve in curves) / 2

    ax = ax or plt.gca()
    for solver, curve, end in zip(solvers, curves, ends, strict=True):
        steps = np.vstack([[start, 0, 0, solver["shareIfNone"]], curve])
        x, share, low, high = np.vstack([steps, [end, *steps[-1, 1:]]]).T
        (line,) = ax.step(x.clip(start), share, where="post", label=legend_entry(solver["solver"]))
        ax.fill_between(x.clip(start), low, high, step="post", color=line.get_color(), alpha=0.2, linewidth=0)
    ax.set(xscale="log", ylim=(-0.02, 1.02), **_AXIS_LABELS[measure])
    label_logarithms(ax.xaxis, 30)
    ax.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    add_legend(ax)
    return ax


def ici(
    results: Results, *, cell: int | None = None, where: Where = None, trace: str = "ici", ax: Axes | None = None
) -> Axes:
    """Draws each solver's median ICI against samples in one cell, in a band from the 10th to the 90th percentile.

    The dotted line is the threshold. On observations, `trace` is "gradient_norm" or "contrast".
    """
    solvers = [solver for solver in _solvers(results, cell, where, "") if isinstance(solver.get(trace), dict)]
    if not solvers:
        raise ValueError(f"no finished trace of {trace}: see the sweep's `record`, or on observations give `trace`")
    ax = ax or plt.gca()
    for solver in solvers:
        band = np.array([solver[trace][part] for part in ("low", "median", "high")], float)
        x = np.array(solver["checkpoints"][: band.shape[1]]) * solver["batchSize"]
        x, (low, median, high) = x[x > 0], band[:, x > 0]
        (line,) = ax.plot(x, median, label=legend_entry(solver["solver"]))
        # Diverged trials are infinitely far away, so the band leaves the figure there without stretching its axes.
        outline = np.column_stack([np.r_[x, x[::-1]], np.r_[low, high[::-1]]])
        ax.update_datalim(outline[np.isfinite(outline[:, 1])])
        ax.add_artist(Polygon(outline.clip(-1e30, 1e30), color=line.get_color(), alpha=0.2, linewidth=0))
    if trace != "contrast":
        ax.axhline(solvers[0]["threshold"], color="0.4", linestyle=":", linewidth=1)
        ax.set_yscale("log")
    ax.set(xscale="log", xlabel="Samples", ylabel=title(trace))
    add_legend(ax)
    return ax
