"""A column of the summary against the parameters of the grid."""

from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas
from matplotlib import colors
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from .._arguments import Where
from .._results import Results, summarise
from ._labels import add_legend, label_logarithms, legend_entry, short, title

_MOST_LINES = 20
_MOST_CELLS_LABELLED = 150
_BOUND_MARKERS = {"at_least": "^", "at_most": "v"}
_BOUND_SIGNS = {"at_least": "≥", "at_most": "≤"}


@dataclass
class _Points:
    """One column, with a row for each cell and solver."""

    values: pandas.DataFrame  # solver, is_challenger, value, low, high, kind and verdict
    parameters: pandas.DataFrame
    axes: list[list[str]]  # the parameters that move along each
    title: str

    def loose_axes(self, *shown: str) -> list[str]:
        varied = [axis for axis in self.axes if self.parameters[axis[0]].nunique() > 1]
        return [axis[0] for axis in varied if not set(axis) & set(shown)]


def _points(results: Results, column: str, shown: list[str], where: Where, measure: str) -> _Points:
    found = summarise(results, where, measure, needs_few_details=column.endswith("speed_up"), stacklevel=5)
    facts = found.facts()
    prefixes, names = facts["prefixes"], [name for axis in facts["axes"] for name in axis]
    if missing := [name for name in shown if name not in names]:
        raise ValueError(f"the sweep does not vary {missing[0]}; it varies {', '.join(names) or 'nothing'}")
    wanted = {prefix + column + end for prefix in ["", *prefixes] for end in ("", "_low", "_high", "_kind")}
    table = found.table({"cell", "baseline", "challenger", "measure", "verdict", *names, *wanted})
    measures = sorted(set(table["measure"]))
    if column == "speed_up" and len(measures) > 1:
        raise ValueError(f"these cells' speed-ups are in {' and '.join(measures)}; choose one with `measure`")
    parts = []
    for side, prefix in enumerate(prefixes):
        is_challenger = side == len(prefixes) - 1
        name = column if column in table and is_challenger else prefix + column
        if name not in table or np.asarray(table[name]).dtype.kind not in "fib":
            continue
        fields = {"value": name, "low": f"{name}_low", "high": f"{name}_high"}
        part = pandas.DataFrame({field: table.get(key, table[name]) for field, key in fields.items()}, dtype=float)
        part = part.assign(solver=table.get(prefix[:-1], prefix[:-1]), is_challenger=is_challenger)
        part = part.assign(kind=table.get(f"{name}_kind", ""), verdict=table.get("verdict", ""), cell=table["cell"])
        parts.append(part.drop_duplicates(["cell", "solver"]))
    if not parts:
        raise ValueError(f"the summary has no column of numbers called {column}; try one such as settled_share")
    values = pandas.concat(parts)
    parameters = pandas.DataFrame({name: table[name] for name in names}).loc[values.index]
    label = "Ratio of mean ICI" if column == "speed_up" and measures == ["mean_ici"] else title(column)
    return _Points(values.reset_index(drop=True), parameters.reset_index(drop=True), facts["axes"], label)


def _is_numeric(levels: pandas.Series) -> bool:
    return bool(levels.dtype.kind in "fi")


def _suits_logarithms(numbers: Any, least_ratio: float = 10) -> bool:
    finite = np.asarray(numbers, float)[np.isfinite(numbers)]
    return bool(finite.size and finite.min() > 0 and finite.max() >= least_ratio * finite.min())


def _lines(points: _Points, x: str, others: list[str]) -> list[tuple[str, pandas.Index]]:
    """A solver has one line for all the values of a parameter that changes none of its numbers."""
    lines = []
    for solver, rows in points.values.groupby("solver", sort=False):
        settings = points.parameters.loc[rows.index]
        varied = list(others)
        for name in others:
            rest = settings.loc[rows.index, [axis[0] for axis in points.axes if x in axis] + varied].drop(columns=name)
            is_repeat = pandas.concat([rest, rows[["value", "low", "high"]]], axis=1, ignore_index=True).duplicated()
            if is_repeat.equals(rest.duplicated()):
                rows = rows[~is_repeat]
                varied.remove(name)
        for _, line in rows.groupby([settings[name] for name in varied] + [rows.solver] * 2, sort=False):
            words = [f"{name} = {short(settings[name][line.index[0]])}" for name in varied]
            lines.append((", ".join([str(solver)] * (points.values.solver.nunique() > 1) + words), line.index))
    return lines


def effect(
    results: Results, x: str, y: str = "speed_up", *, where: Where = None, measure: str = "", ax: Axes | None = None
) -> Axes:
    """Draws a column of `summary` against the parameter `x`, with a line for each solver and setting of the others.

    `y` is a column of the pair, such as "speed_up", or of each solver, such as "median_settled_at_samples" or
    "diverged_share". A triangle marks a bound, and a cross on the upper edge an infinite value, such as never settling.
    An interval with no end runs to the edge.
    """
    points = _points(results, y, [x], where, measure)
    others = points.loose_axes(x)
    lines = _lines(points, x, others)
    if len(lines) > _MOST_LINES:
        raise ValueError(f"that is {len(lines)} lines; give fewer values of {' or '.join(others)} in `where`")
    ax = ax or plt.gca()
    places = points.parameters[x]
    # The other parameters of a design change from point to point, so a line through them would mean nothing.
    joined = _is_numeric(places) and (
        all(axis == [x] or x not in axis for axis in points.axes) or places.drop_duplicates().is_monotonic_increasing
    )
    if not _is_numeric(places):
        places, levels = pandas.factorize(places)
        ax.set_xticks(range(len(levels)), [short(level) for level in levels])
    elif _suits_logarithms(places, 8):
        ax.set_xscale("log")
    if _suits_logarithms(points.values.value, 1 if y.endswith("speed_up") else 10) and not y.endswith("share"):
        ax.set_yscale("log")
    if y.endswith("speed_up"):
        ax.axhline(1, color="0.4", linestyle=":", linewidth=1)

    values = points.values.assign(place=places)
    drawn = []
    for label, index in lines:
        line = values.loc[index].sort_values("place")
        drawn.append((line, _draw_line(ax, line, label, joined)))
    ax.autoscale_view()
    if not np.isfinite(values.value).any():
        ax.set_yticks([])
    bottom, top = ax.get_ylim()
    for line, colour in drawn:
        line = line[np.isfinite(line.value) | np.isfinite(line.low)]
        ends = zip(line.place, line.low.fillna(bottom).clip(bottom), line.high.fillna(top).clip(None, top), strict=True)
        bars = [[(place, low), (place, high)] for place, low, high in ends]
        ax.add_collection(LineCollection(bars, colors=colour, linewidths=1), autolim=False)
    ax.set(xlabel=title(x), ylabel=points.title)
    label_logarithms(ax.xaxis)
    label_logarithms(ax.yaxis)
    add_legend(ax)
    return ax


def _draw_line(ax: Axes, line: pandas.DataFrame, label: str, joined: bool) -> Any:
    """All but the intervals, which need the final limits. Gives the line's colour."""
    places, values = line.place.to_numpy(float), line.value.to_numpy()
    exact = list(~line.kind.isin(_BOUND_MARKERS))
    (drawn,) = ax.plot(
        places, values, "o-" if joined else "o", markersize=4, markevery=exact, label=legend_entry(label)
    )
    style = {"color": drawn.get_color(), "linestyle": "none"}
    for kind, marker in _BOUND_MARKERS.items():
        if (chosen := (line.kind == kind).to_numpy()).any():
            ax.plot(places[chosen], values[chosen], marker=marker, markerfacecolor="white", **style)
    if (never := places[values == np.inf]).size:
        ax.plot(never, np.ones(never.size), marker="x", transform=ax.get_xaxis_transform(), clip_on=False, **style)
    ax.update_datalim(np.column_stack([places, places]), updatey=False)
    ends = np.column_stack([np.tile(places, 2), np.r_[line.low, line.high]])
    ax.update_datalim(ends[np.isfinite(ends[:, 1]) & ((ends[:, 1] > 0) | (ax.get_yscale() != "log"))])
    return drawn.get_color()


def heat_map(
    results: Results,
    x: str,
    y: str,
    value: str = "speed_up",
    *,
    solver: str | None = None,
    where: Where = None,
    measure: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Colours the grid of two parameters by a column of `summary`, for one solver. `where` must fix the others.

    `solver` is by default the only challenger. A speed-up is bold if its verdict is "helps" or "harms". A bound has its
    sign or, on a map too dense for numbers, a triangle. Grey cells have no finite value.
    """
    points = _points(results, value, [x, y], where, measure)
    rows = points.values[points.values.is_challenger if solver is None else points.values.solver == solver]
    if rows.solver.nunique() != 1:
        raise ValueError(f"choose one of {', '.join(points.values.solver.unique())} with `solver`")
    if loose := points.loose_axes(x, y):
        raise ValueError(f"a map shows two parameters; give one value of {' and of '.join(loose)} in `where`")
    settings = points.parameters.loc[rows.index]
    (across, xs), (up, ys) = (pandas.factorize(settings[name], sort=_is_numeric(settings[name])) for name in (x, y))
    if len(set(zip(across, up, strict=True))) < len(rows):
        raise ValueError(f"several cells have the same {x} and {y}; choose among them with `where`")
    grid = np.full((len(ys), len(xs)), np.nan)
    grid[up, across] = np.where(np.isfinite(rows.value), rows.value, np.nan)

    ax = ax or plt.gca()
    norm, palette = colors.LogNorm() if _suits_logarithms(grid) else colors.Normalize(), "viridis"
    if value.endswith("share"):
        norm = colors.Normalize(0, 1)
    if value.endswith("speed_up"):
        reach = np.exp(np.abs(np.log(grid[grid > 0])).max(initial=0.2))
        norm, palette = colors.LogNorm(1 / reach, reach), "RdBu"
    image = ax.imshow(grid, plt.get_cmap(palette).with_extremes(bad="0.85"), norm, origin="lower", aspect="auto")
    label_logarithms(ax.figure.colorbar(image, ax=ax, label=points.title).ax.yaxis)
    _mark_cells(ax, rows.assign(across=across, up=up), image, value == "speed_up")
    for set_ticks, levels in ((ax.set_xticks, xs), (ax.set_yticks, ys)):
        ticks = range(0, len(levels), -(-len(levels) // 6))
        set_ticks(ticks, [short(levels[tick]) for tick in ticks])
    ax.set(xlabel=title(x), ylabel=title(y))
    return ax


def _mark_cells(ax: Axes, rows: pandas.DataFrame, image: Any, shows_verdicts: bool) -> None:
    if image.get_array().size > _MOST_CELLS_LABELLED:
        for kind, marker in _BOUND_MARKERS.items():
            ax.scatter("across", "up", s=6, c="black", marker=marker, linewidths=0, data=rows[rows.kind == kind])
        return
    for row in rows.dropna(subset="value").itertuples():
        text = "∞" if row.value == np.inf else _BOUND_SIGNS.get(row.kind, "") + short(row.value)
        is_dark = np.isfinite(row.value) and np.dot(image.to_rgba(row.value)[:3], [0.3, 0.6, 0.1]) < 0.5
        weight = "bold" if shows_verdicts and row.verdict in ("helps", "harms") else "normal"
        colour = "white" if is_dark else "black"
        ax.text(row.across, row.up, text, ha="center", va="center", size="small", weight=weight, color=colour)
