"""What is drawn, against the results file and the summary."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from live_runs import MIXING

import icasweep
from icasweep import plot

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
STEPS = [0.0005, 0.001, 0.004, 0.016]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    sweep = {
        "trials": 60,
        "iterations": 20_000,
        "solvers": {"plain": {}, "$paper$": {"kicks": True}, "_turned": {"kick": "rotation"}},
        "fixed": {"mixing": MIXING},
        "grid": {"step_size": STEPS, "kick_size": [0.3, 1], "whiteness": [False, True]},
    }
    return icasweep.run(sweep, tmp_path_factory.mktemp("plot") / "out.h5")


@pytest.fixture
def ax():
    figure, (axes, other) = plt.subplots(2)
    yield axes
    figure.canvas.draw()
    assert not other.has_data()
    plt.close(figure)


def legend(ax):
    return [text.get_text().strip().replace("\\$", "$") for text in ax.get_legend().get_texts()]


CELL = {"step_size": 0.001, "kick_size": 1, "whiteness": False}


def cell_of(results):
    return results.sel(step_size=0.001, kick_size=1).isel(whiteness=0)


def test_settling_curves_are_the_shares_of_the_trials(results, ax):
    assert plot.settling(results, where=CELL, ax=ax) is ax
    assert legend(ax) == ["plain", "$paper$", "_turned"]
    for line, settled_at in zip(ax.lines, cell_of(results).settled_at.T.values, strict=True):
        x, share = line.get_data()
        np.testing.assert_allclose(share, (10 * settled_at[:, None] <= x).mean(0), atol=1e-3)
        assert x[-1] == 200_000
    assert len(ax.collections) == 3


def test_ici_bands_are_the_quantiles_of_the_traces(results, ax):
    plot.ici(results, where=CELL | {"solver": "_turned"}, ax=ax)
    assert legend(ax) == ["plain", "_turned"]
    traces = cell_of(results).ici.sel(solver="_turned")
    x, median = ax.lines[1].get_data()
    at = traces.sel(checkpoint=x // 10)
    assert (np.quantile(at, 0.45, axis=0, method="lower") <= 1.01 * median).all()
    assert (np.quantile(at, 0.55, axis=0, method="higher") >= 0.99 * median).all()
    assert ax.lines[-1].get_ydata()[0] == 0.01 and ax.get_ylim()[1] < 1e3


def test_an_effect_has_the_summarys_values_intervals_and_bounds(results, ax):
    where = {"solver": "$paper$", "kick_size": 1, "whiteness": False}
    table = icasweep.summary(results, where=where)
    plot.effect(results, "step_size", where=where, ax=ax)
    line, bounds = ax.lines[1:3]
    assert np.array_equal(line.get_xdata(), STEPS)
    np.testing.assert_array_equal(line.get_ydata(), table.speed_up)
    assert bounds.get_marker() == "^" and list(bounds.get_xdata()) == [0.0005]
    bars = np.array(ax.collections[0].get_segments())[:, :, 1]
    np.testing.assert_array_equal(bars[1:3], table[["speed_up_low", "speed_up_high"]][1:3])
    assert bars[0, 1] == ax.get_ylim()[1]
    assert (ax.get_xscale(), ax.get_xlabel(), ax.get_ylabel()) == ("log", "Step size", "Speed-up")


def test_a_solver_has_lines_only_for_the_parameters_that_change_it(results, ax):
    plot.effect(results, "step_size", "median_settled_at", where={"whiteness": False, "solver": "_turned"}, ax=ax)
    assert legend(ax) == ["plain", "_turned, kick_size = 0.3", "_turned, kick_size = 1"]
    medians = results.settled_at.sel(solver="plain", kick_size=1).isel(whiteness=0).median("trial")
    np.testing.assert_array_equal(ax.lines[0].get_ydata(), medians)
    assert ax.lines[1].get_marker() == "x" and ax.lines[1].get_xdata()[0] == 0.0005


def test_labels_can_be_the_x_axis(results, ax):
    plot.effect(results, "whiteness", "settled_share", where={"step_size": 0.001, "kick_size": 1}, ax=ax)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["false", "true"]
    assert ax.lines[0].get_linestyle() == "None"


def test_a_heat_map_has_each_cell_in_its_place(results, ax):
    plot.heat_map(results, "step_size", "kick_size", solver="$paper$", where={"whiteness": False}, ax=ax)
    table = icasweep.summary(results, where={"whiteness": False, "solver": "$paper$"})
    expected = table.pivot(index="kick_size", columns="step_size", values="speed_up")
    np.testing.assert_array_equal(ax.images[0].get_array().filled(np.nan), expected)
    assert ax.images[0].norm(1) == pytest.approx(0.5)
    shown = table.dropna(subset="speed_up")
    assert [text.get_text().startswith("≥") for text in ax.texts] == list(shown.speed_up_kind == "at_least")
    assert [text.get_weight() == "bold" for text in ax.texts] == list(shown.verdict.isin(["helps", "harms"]))


def test_a_figure_that_would_mislead_is_refused(results):
    calls = {
        "does not vary drift": lambda: plot.effect(results, "drift"),
        "no column of numbers called verdict": lambda: plot.effect(results, "step_size", "verdict"),
        "choose one of": lambda: plot.heat_map(results, "step_size", "kick_size", where={"whiteness": True}),
        "one value of whiteness": lambda: plot.heat_map(results, "step_size", "kick_size", solver="_turned"),
        "16 are left": lambda: plot.settling(results),
        "no finished trace of contrast": lambda: plot.ici(results, cell=0, trace="contrast"),
    }
    for message, call in calls.items():
        with pytest.raises(ValueError, match=message):
            call()
    assert not plt.get_fignums()


@pytest.mark.parametrize(
    ("fixed", "label"),
    [({"drift": 1e-5}, "Mean ICI"), ({"jump_at": 50_000}, "Samples since the jump"), ({"step_size": 50}, "Samples")],
)
def test_every_figure_is_drawn_of_disturbed_and_diverging_problems(fixed, label, tmp_path):
    grid = {"kick_size": np.geomspace(0.1, 1, 13), "batch_size": range(10, 22)}
    sweep = {"trials": 8, "samples": 100_000, "fixed": {"mixing": {"rotation": 20}, "step_size": 0.008} | fixed}
    found = icasweep.run(sweep | {"grid": grid}, tmp_path / "out.h5")
    figure, axes = plt.subplots(4)
    assert plot.settling(found, cell=0, ax=axes[0]).get_xlabel() == label
    plot.ici(found, cell=0, ax=axes[1])
    plot.effect(found, "kick_size", where={"batch_size": 10}, ax=axes[2])
    assert not plot.heat_map(found, "kick_size", "batch_size", ax=axes[3]).texts
    figure.savefig(tmp_path / "figure.pdf")
    plt.close(figure)


def test_unlike_measures_share_no_axis_and_exclusions_split_no_line(tmp_path, ax):
    grid = {"drift": [0, 1e-5], "step_size": [0.004, 0.008], "kick_size": [0.1, 1]}
    sweep = {
        "trials": 10,
        "fixed": {"mixing": MIXING},
        "grid": grid,
        "exclude": ["step_size > 0.005 && kick_size < 0.5"],
    }
    found = icasweep.run(sweep, tmp_path / "out.h5")
    with pytest.raises(ValueError, match="mean_ici and settled_at"):
        plot.effect(found, "drift")
    plot.effect(found, "step_size", "median_settled_at", where={"drift": 0, "mixing": MIXING}, ax=ax)
    assert legend(ax) == ["unperturbed", "perturbed, kick_size = 0.1", "perturbed, kick_size = 1"]
