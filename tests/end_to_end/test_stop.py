"""Sweeps that end their cells early."""

import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
import xarray as xr
from analysis_harness import PENDING, SADDLE, csv_rows, strict_json, summary_cells
from harness import IS_SANITIZED, PROGRAM, icasweep, mpirun, result_bits, run_sweep, write_sweep

SKIPPED = 5
WITHIN = {
    "trials": 700,
    "iterations": 4000,
    "stop": {"within": 0.1},
    "fixed": {"mixing": SADDLE},
    "grid": {"step_size": [1e-5, 0.004, 0.008], "kick_size": [0.01, 0.3], "threshold": [0.1, 0.01]},
}
RACE = {
    "trials": 400,
    "iterations": 4000,
    "stop": "race",
    "fixed": {"mixing": SADDLE},
    "grid": {"step_size": {"geomspace": [0.002, 0.03, 8]}, "kick_size": {"geomspace": [0.003, 1, 6]}},
}
DESIGN = {
    "trials": 300,
    "samples": 40_000,
    "stop": "race",
    "solvers": {"infomax": {}, "adam": {"algorithm": "adam"}},
    "fixed": {"mixing": {"random": {"dimension": 2}}, "source_kurtosis": 3, "nonlinearity": "tanh"},
    "grid": {
        "drift": [0, 1e-5],
        "design": {"sobol": {"step_size": {"log": [1e-3, 0.1]}, "batch_size": {"log": [5, 50]}}, "points": 16},
    },
}
EACH = pytest.mark.parametrize("sweep", [WITHIN, RACE, DESIGN], ids=["within", "race", "design"])


def without_stop(sweep):
    return {key: value for key, value in sweep.items() if key != "stop"}


def ranking(path):
    return strict_json(icasweep("summary", path, "--json").stdout)["ranking"]


@EACH
def test_the_file_is_the_same_for_any_workers_and_fills_in(sweep, tmp_path):
    path = run_sweep(tmp_path, sweep, "--threads", 1)
    bits = result_bits(path)
    assert result_bits(run_sweep(tmp_path, sweep, "--threads", 23, name="threads")) == bits
    assert result_bits(run_sweep(tmp_path, sweep, name="ranks", launcher=mpirun(3))) == bits
    stopped = xr.load_dataset(path)
    skipped = (stopped.status == SKIPPED).values
    assert skipped.mean() > 0.5 and PENDING not in stopped.status
    assert (np.diff(skipped.astype(int), axis=0) >= 0).all()
    assert np.isnan(stopped.settled_at.values[skipped]).all()
    assert "nothing to compute" in icasweep("run", tmp_path / "sweep.json", "-o", path).stderr
    assert len(csv_rows("export", path)) == (~skipped).sum()
    assert "unfinished" not in icasweep("summary", path).stdout + icasweep("report", path, "-o", "-").stdout

    run_sweep(tmp_path, without_stop(sweep))
    assert result_bits(path) == result_bits(run_sweep(tmp_path, without_stop(sweep), name="whole"))
    np.testing.assert_array_equal(
        xr.load_dataset(path).settled_at.values[~skipped], stopped.settled_at.values[~skipped]
    )


@EACH
def test_any_results_that_a_kill_leaves_lead_to_the_same_file(sweep, tmp_path):
    path = run_sweep(tmp_path, sweep)
    bits = result_bits(path)
    for lost_share in (0.001, 0.5):
        with h5py.File(path, "r+") as file:
            status = file["status"][()]
            lost = np.random.default_rng(1).random(status.shape) < lost_share
            file["status"][...] = np.where(lost | (status == SKIPPED), PENDING, status)
        assert "unfinished" in icasweep("summary", path).stdout
        run_sweep(tmp_path, sweep)
        assert result_bits(path) == bits


def test_a_real_kill(tmp_path):
    lasting = {} if IS_SANITIZED else {"iterations": 40_000, "trials": 3000}
    sweep = {**WITHIN, **lasting, "stop": {"within": 0.05}, "record": "none"}
    path = tmp_path / "killed.h5"
    with subprocess.Popen(
        [PROGRAM, "run", write_sweep(tmp_path / "killed.json", sweep), "-o", path, "--threads", "1"]
    ) as run:
        while run.poll() is None and not (path.exists() and int(icasweep("status", path, "--count").stdout)):
            time.sleep(0.05)
        run.send_signal(signal.SIGKILL)
    assert result_bits(run_sweep(tmp_path, sweep, name="killed")) == result_bits(run_sweep(tmp_path, sweep))


def test_a_cell_ends_when_it_is_precise_or_nothing_settles(tmp_path):
    cells = summary_cells(run_sweep(tmp_path, WITHIN))
    for cell in cells:
        assert (cell["pending"], cell["trials"] + cell["skipped"]) == (0, 700)
        if cell["parameters"]["step_size"] == 1e-5 and cell["parameters"]["kick_size"] == 0.01:
            assert cell["unclear_because"] == "nothing settles" and cell["trials"] < 100
        elif cell["speed_up_kind"] == "estimate" and cell["skipped"]:
            assert cell["speed_up"] / 1.1 <= cell["speed_up_low"] and cell["speed_up_high"] <= cell["speed_up"] * 1.1
    assert len({cell["trials"] for cell in cells}) >= 3
    whole = summary_cells(run_sweep(tmp_path, without_stop(WITHIN), name="whole"))
    for cell, full in zip(cells, whole, strict=True):
        assert cell["verdict"] in (full["verdict"], "unclear")

    plan = icasweep("plan", tmp_path / "sweep.json").stdout
    assert "as stop decides" in plan and "at most 700 trials" in plan
    assert (
        "reached the ceiling" in icasweep("summary", run_sweep(tmp_path, {**WITHIN, "trials": 40}, name="few")).stdout
    )


def test_one_solver_ends_by_its_median(tmp_path):
    sweep = {**WITHIN, "solvers": {"alone": {"kicks": True}}, "grid": {"step_size": [0.008], "kick_size": [0.01, 0.3]}}
    for cell in summary_cells(run_sweep(tmp_path, sweep)):
        assert cell["skipped"] and cell["alone"]["median_settled_at_high"] <= 1.1 * cell["alone"]["median_settled_at"]


@pytest.mark.parametrize(
    "change", [{"trials": 100}, {"stop": {"within": 0.3}}, {"grid": {**WITHIN["grid"], "kick_size": [0.3]}}]
)
def test_an_extension_equals_a_fresh_run(change, tmp_path):
    run_sweep(tmp_path, WITHIN | change)
    assert result_bits(run_sweep(tmp_path, WITHIN)) == result_bits(run_sweep(tmp_path, WITHIN, name="fresh"))


@pytest.mark.parametrize("sweep", [RACE, DESIGN], ids=["grid", "design"])
def test_a_race_finds_the_best_and_measures_it_on_other_trials(sweep, tmp_path):
    raced, whole = run_sweep(tmp_path, sweep), run_sweep(tmp_path, without_stop(sweep), name="whole")
    best = {(rank["problem"], rank["solver"]): rank["median"] for rank in ranking(whole)}
    results, cells = xr.load_dataset(raced), summary_cells(whole)
    assert {(rank["problem"], rank["solver"]) for rank in ranking(raced)} == set(best)
    for rank in ranking(raced):
        by_mean = rank["measure"] == "mean_ici"
        in_full = cells[rank["cell"]][rank["solver"]]["median_mean_ici" if by_mean else "median_settled_at_samples"]
        assert in_full <= 1.1 * best[rank["problem"], rank["solver"]]
        of_solver = results[rank["measure"]].sel(solver=rank["solver"]).values.reshape(sweep["trials"], -1)
        own = of_solver[:, rank["cell"]]
        own = own[~np.isnan(own)] * (1 if by_mean else rank["parameters"].get("batch_size", 10))
        assert 8 <= len(own) - rank["trials"] <= sweep["trials"] / 2
        assert rank["median"] == pytest.approx(np.median(own[-rank["trials"] :]), rel=1e-6)
    assert "trials that did not choose it" in icasweep("summary", raced).stdout

    # Results that the race does not ask for change nothing.
    run_sweep(tmp_path, sweep, name="whole")
    assert ranking(whole) == ranking(raced)


def test_a_race_extends_to_the_winners_of_a_fresh_one(tmp_path):
    run_sweep(tmp_path, {**RACE, "trials": 50, "grid": {**RACE["grid"], "step_size": [0.002, 0.03]}})
    assert ranking(run_sweep(tmp_path, RACE)) == ranking(run_sweep(tmp_path, RACE, name="fresh"))


@pytest.mark.parametrize("trials", [16, 17, 33])
def test_a_race_with_next_to_no_trials_ends(trials, tmp_path):
    path = run_sweep(tmp_path, {**RACE, "trials": trials})
    assert len(ranking(path)) == 2 and PENDING not in xr.load_dataset(path).status


@pytest.mark.parametrize(
    "stop, cause", [(0.05, '{"within": 0.05} or "race"'), ({"within": 5}, "up to 1"), ({"whithin": 0.1}, "within")]
)
def test_a_bad_stop_is_refused(stop, cause, tmp_path):
    sweep = write_sweep(tmp_path / "s.json", {**WITHIN, "stop": stop})
    assert cause in icasweep("run", sweep, "-o", tmp_path / "out.h5", expect=2).stderr


def test_a_race_says_only_what_it_has_found(tmp_path):
    def said(change, *options, name):
        return " ".join(icasweep("summary", run_sweep(tmp_path, RACE | change, name=name), *options).stdout.split())

    few = write_sweep(tmp_path / "few.json", RACE | {"trials": 15})
    assert "at least 16 trials" in icasweep("plan", few, expect=2).stderr
    assert "2 winners reached the ceiling" in said({"trials": 16}, name="low")
    assert "These cells hold 0 of the 2 winners" in said({"trials": 16}, "--where", "step_size<0.0021", name="low")
    assert "No race has found settings that work" in said({"iterations": 20}, name="short")
    assert "with b (step_size=0.0101)" in said(
        {"solvers": {"a": {}, "b": {"step_size": 0.0101}}, "grid": {"step_size": [0.003, 0.01]}}, name="own"
    )


@pytest.mark.parametrize("stop", [{}, {"stop": "race"}])
def test_a_jump_that_frees_a_stuck_solver_is_no_recovery(stop, tmp_path):
    fixed = {"mixing": SADDLE, "jump_at": 15_000, "jump_angle": 45}
    sweep = {
        "trials": 64,
        "iterations": 4000,
        "solvers": {"it": {}},
        "fixed": fixed,
        "grid": {"step_size": [0.001, 0.012]},
    }
    path = run_sweep(tmp_path, sweep | stop)
    slow, fast = (cell["it"]["median_time_to_recover"] for cell in summary_cells(path))
    assert slow < fast and ranking(path)[0]["cell"] == 1
