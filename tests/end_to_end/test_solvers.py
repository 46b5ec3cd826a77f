"""Named solvers, and budgets and thresholds as axes."""

import json

import numpy as np
import pytest
import xarray as xr
from analysis_harness import SADDLE, csv_rows, strict_json, summary_cells
from harness import RESULT_VARIABLES, icasweep, mpirun, result_bits, run_sweep, write_sweep

BASE = {
    "trials": 24,
    "iterations": 3000,
    "threshold": 0.05,
    "fixed": {"mixing": SADDLE},
    "grid": {"step_size": [0.002, 0.004], "kick_size": [0.1, 1]},
}
SOLVERS = {"plain": {}, "paper": {"kicks": True}, "turned": {"kick": "rotation"}}
THREE = {**BASE, "solvers": SOLVERS}


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    return run_sweep(tmp_path_factory.mktemp("three"), THREE)


def bits(path, **where):
    results = xr.load_dataset(path).sel(**where)
    return {name: results[name].values.tobytes() for name in (*RESULT_VARIABLES, "ici", "unmixing")}


def computed(path):
    return [writer["results"] for writer in strict_json(icasweep("status", path, "--json").stdout)["writers"]]


@pytest.mark.parametrize("launcher", [(), mpirun(3)], ids=["threads", "mpi"])
def test_three_solvers_are_two_sweeps_of_two_and_extend_with_a_fourth(tmp_path, launcher):
    three = run_sweep(tmp_path, THREE, launcher=launcher)
    for name, kick in [("paper", "additive"), ("turned", "rotation")]:
        pair = run_sweep(tmp_path, BASE, "--set", f"kick={kick}", name=name)
        assert bits(three, solver=["plain", name]) == bits(pair)

    four = {**BASE, "solvers": {**SOLVERS, "heavy": {"algorithm": "momentum", "step_size": 0.008}}}
    run_sweep(tmp_path, four, launcher=launcher)
    assert computed(three) == [3 * 4 * 24, 4 * 24]
    assert result_bits(three) == result_bits(run_sweep(tmp_path, four, name="fresh"))


def test_each_challenger_is_judged_as_in_a_sweep_of_two(three, tmp_path):
    cells = summary_cells(three)
    assert [(cell["cell"], cell["baseline"], cell["challenger"]) for cell in cells] == [
        (number, "plain", name) for number in range(4) for name in ("paper", "turned")
    ]
    for cell, pair in zip(cells[::2], summary_cells(run_sweep(tmp_path, BASE)), strict=True):
        assert (cell["plain"], cell["paper"]) == (pair["unperturbed"], pair["perturbed"])
        for key in ("speed_up", "speed_up_low", "wins", "p_value", "parameters"):
            assert cell[key] == pair[key]
    assert summary_cells(three, "--where", "solver=turned") == cells[1::2]
    rows = csv_rows("summary", three, "--csv")
    assert [float(row["challenger_settled_share"]) for row in rows] == [
        c[c["challenger"]]["settled_share"] for c in cells
    ]


def test_the_ranking_has_each_solver_at_its_best(three):
    medians = xr.load_dataset(three).settled_at.median("trial") * 10
    best = medians.min(["step_size", "kick_size"]).to_series().sort_values(kind="stable")
    ranking = strict_json(icasweep("summary", three, "--json").stdout)["ranking"]
    assert [(rank["solver"], rank["median_settled_at_samples"] or np.inf) for rank in ranking] == list(best.items())
    for rank in ranking:
        settings = {**rank["parameters"], "solver": rank["solver"]}
        assert settings.pop("kick", None) == SOLVERS[rank["solver"]].get("kick")
        assert (settings["kick_size"] is None) == (rank["solver"] == "plain")
        used = {name: value for name, value in settings.items() if value is not None}
        assert (medians.sel(used) == best[rank["solver"]]).all()


def test_export_replay_status_and_plan_know_the_names(three):
    assert {row["solver"] for row in csv_rows("export", three, "--where", "solver!=paper")} == {"plain", "turned"}
    assert {row["solver"] for row in csv_rows("replay", three, "--cell", 1)} == set(SOLVERS)
    assert {row["solver"] for row in csv_rows("replay", three, "--cell", 1, "--solver", "turned")} == {"turned"}
    assert list(strict_json(icasweep("status", three, "--json").stdout)["solvers"]) == list(SOLVERS)
    # The kick's size does not affect the plain solver.
    assert "10 distinct runs" in icasweep("plan", three.with_suffix(".json")).stdout


@pytest.mark.parametrize("count", [1, 16])
def test_one_solver_or_many(tmp_path, count):
    solvers = {f"size {number}": {"kick_size": number / 10} for number in range(count)}
    path = run_sweep(tmp_path, {**BASE, "solvers": solvers, "grid": {"step_size": [0.002, 0.004]}})
    summary = strict_json(icasweep("summary", path, "--json").stdout)
    assert len(summary["cells"]) == 2 * max(1, count - 1)
    assert sorted(rank["solver"] for rank in summary["ranking"]) == sorted(solvers)
    assert len(csv_rows("export", path)) == count * 2 * 24
    for command in ["summary"], ["summary", "--full"], ["summary", "--csv"], ["report"], ["status"]:
        icasweep(*command, path)


def test_a_solver_may_be_renamed_but_not_changed_or_dropped(three, tmp_path):
    path = run_sweep(tmp_path, THREE)
    for solvers in [{**SOLVERS, "turned": {"kick": "relative"}}, {"plain": {}, "paper": {"kicks": True}}]:
        sweep = write_sweep(tmp_path / "changed.json", {**BASE, "solvers": solvers})
        assert "the solver turned" in icasweep("run", sweep, "-o", path, expect=2).stderr
    run_sweep(tmp_path, {**BASE, "solvers": {"a": SOLVERS["turned"], "b": {}, "c": SOLVERS["paper"]}})
    assert sum(computed(path)) == 3 * 4 * 24
    assert bits(path, solver=["b", "c", "a"]) == bits(three)


@pytest.mark.parametrize(
    "solvers, message",
    [
        ({}, "solvers"),
        ({"a": {"mixing": SADDLE}}, "solvers.a.mixing"),
        ({"a": {"threshold": 1}}, "solvers.a.threshold"),
        ({"a": {"stepsize": 1}}, "step_size"),
        ({"a": {"kicks": False, "kick_size": 1}}, "solvers.a"),
        ({"a": {"algorithm": "momentun"}}, "momentum"),
        ({"verdict": {}}, "verdict"),
        ({f"s{number}": {} for number in range(65)}, "64"),
    ],
)
def test_a_bad_solver_is_explained(tmp_path, solvers, message):
    sweep = write_sweep(tmp_path / "sweep.json", {**BASE, "solvers": solvers})
    assert message in icasweep("run", sweep, "-o", tmp_path / "out.h5", expect=2).stderr
    assert list(tmp_path.iterdir()) == [sweep]


def test_two_names_for_one_algorithm_rank_alike(tmp_path):
    solvers = {"infomax": {}, "same": {"algorithm": "momentum", "momentum": 0}}
    grid = {"step_size": [0.004, 0.008, 0.016], "threshold": [0.01, 0.011]}
    path = run_sweep(
        tmp_path, {"trials": 50, "iterations": 5000, "solvers": solvers, "fixed": BASE["fixed"], "grid": grid}
    )
    summary = strict_json(icasweep("summary", path, "--json").stdout)
    assert summary["cells"][-1]["flag"] == "noise_floor"
    assert [rank["parameters"]["step_size"] for rank in summary["ranking"]] == [0.008] * 4
    assert not any("first" in finding for finding in summary["findings"])


def test_a_solvers_own_parameters_reach_export_and_separate(tmp_path):
    heavy = {"algorithm": "momentum", "momentum": 0.5, "step_size": 0.008}
    path = run_sweep(tmp_path, {**BASE, "solvers": {"plain": {}, "paper": {"kicks": True}, "heavy": heavy}})
    assert {row["step_size"] for row in csv_rows("export", path, "--where", "solver=heavy")} == {"0.008"}
    assert "solver=NAME" in icasweep("export", path, "--where", "algorithm=infomax", expect=2).stderr
    assert "algorithm" not in xr.load_dataset(path).attrs

    np.savetxt(tmp_path / "mixed.csv", np.random.default_rng(1).uniform(size=(2000, 2)) @ SADDLE, delimiter=",")

    def separate(choice, *options, expect=0):
        (tmp_path / "cell.json").write_text(icasweep("summary", path, "--json", *choice).stdout)
        command = ["separate", "mixed.csv", "-o", "out.h5", "--parameters", "cell.json", *options]
        said = icasweep(*command, expect=expect, cwd=tmp_path).stderr
        return said if expect else json.loads(xr.load_dataset(tmp_path / "out.h5").attrs["parameters"])

    assert separate(["--where", "solver=heavy", "--top", 1]).items() >= {**heavy, "kick_size": 0}.items()
    assert "plain, paper, heavy" in separate(["--cell", 0], expect=2)
    assert separate(["--cell", 0], "--solver", "paper").items() >= {"step_size": 0.002, "kick_size": 0.1}.items()


def test_an_own_constant_is_listed_though_the_first_cell_lacks_its_algorithm(tmp_path):
    sweep = {**BASE, "solvers": {"light": {"momentum": 0.5}}, "grid": {"algorithm": ["infomax", "momentum"]}}
    summary = strict_json(icasweep("summary", run_sweep(tmp_path, sweep), "--json").stdout)
    assert summary["solvers"] == {"light": {"kicks": False, "momentum": 0.5}}


def test_a_caution_counts_a_cell_once_however_many_challengers_it_has(tmp_path):
    np.savetxt(tmp_path / "mixed.csv", np.random.default_rng(1).laplace(size=(2000, 6)), delimiter=",")
    # Every random start counts as separated, and no two are alike.
    sweep = {"observations": "mixed.csv", "trials": 10, "iterations": 10, "threshold": 1000, "solvers": SOLVERS}
    cautions = strict_json(icasweep("summary", run_sweep(tmp_path, sweep), "--json").stdout)["cautions"]
    assert any(caution.startswith("In 1 cell, most trials") for caution in cautions)


def test_set_adds_to_the_default_solvers(tmp_path):
    path = run_sweep(tmp_path, BASE, "--set", "solvers.heavy.algorithm=momentum")
    assert list(xr.load_dataset(path).solver) == ["unperturbed", "perturbed", "heavy"]


def test_plan_judges_the_theorem_for_each_solver(tmp_path):
    fixed = {"mixing": SADDLE, "step_decay": "1/n^0.6", "kick_times": "k^3", "max_norm": 5}
    plan = icasweep("plan", write_sweep(tmp_path / "sweep.json", {**THREE, "fixed": fixed})).stdout
    assert "paper: its assumptions hold in 4 of 4 cells" in plan and "turned: no cell meets" in plan


def test_a_decay_need_only_suit_its_own_runs(tmp_path):
    grid = {"length": {"zip": {"iterations": [1000, 5000], "step_decay": ["1-n/1000", "1-n/5000"]}}}
    assert len(summary_cells(run_sweep(tmp_path, {"trials": 2, "fixed": BASE["fixed"], "grid": grid}))) == 2


def varied(name, values):
    fixed = {key: value for key, value in BASE.items() if key != ("threshold" if name == "threshold" else "iterations")}
    return {**fixed, "grid": {name: values, **BASE["grid"]}, "record": {"checkpoints": [0, 100, 1000]}}


@pytest.mark.parametrize(
    "name, values", [("threshold", [0.3, 0.001, 0.05]), ("iterations", [1000, 3000]), ("samples", [10000, 30000])]
)
@pytest.mark.parametrize("launcher", [(), mpirun(2)], ids=["threads", "mpi"])
def test_an_axis_of_judging_equals_separate_sweeps_and_extends_one(tmp_path, name, values, launcher):
    together = run_sweep(tmp_path, varied(name, values), launcher=launcher)
    for value in values:
        alone = {**varied(name, values), name: value, "grid": BASE["grid"]}
        path = run_sweep(tmp_path, alone, name=str(value))
        assert bits(together, **{name: value}) == bits(path)
    run_sweep(tmp_path, varied(name, values), name=str(value))
    assert result_bits(path) == result_bits(together)


def test_thresholds_share_their_runs(tmp_path):
    plan = icasweep("plan", write_sweep(tmp_path / "sweep.json", varied("threshold", [0.3, 0.1, 0.01]))).stdout
    assert "6 distinct runs" in plan


@pytest.mark.parametrize("record", [{"checkpoints": 200}, {"checkpoints": list(range(0, 3001))}])
def test_more_checkpoints_are_an_extension(tmp_path, record):
    path = run_sweep(tmp_path, BASE)
    run_sweep(tmp_path, {**BASE, "record": record})
    assert result_bits(path) == result_bits(run_sweep(tmp_path, {**BASE, "record": record}, name="fresh"))
    assert json.loads(xr.load_dataset(path).attrs["sweep"])["record"]["checkpoints"] == record["checkpoints"]
