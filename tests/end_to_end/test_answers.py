"""What separated, settled, best and harmful mean under the defaults."""

import json

import h5py
import numpy as np
import pytest
import xarray as xr
from analysis_harness import SADDLE, csv_rows, planted, strict_json, summary_cells
from harness import SWEEPS, icasweep, run_sweep, write_sweep

EXAMPLE_1 = {**json.loads((SWEEPS / "example1.json").read_text()), "trials": 200}


def summary_of(path, *arguments):
    return strict_json(icasweep("summary", path, "--json", *arguments).stdout)


def test_a_trial_that_flickers_across_the_threshold_is_not_settled(tmp_path):
    (cell,) = summary_cells(run_sweep(tmp_path, EXAMPLE_1, "--set", "step_size=0.064"))
    assert cell["unperturbed"]["settled_share"] == 0 and cell["unperturbed"]["median_first_hit"] < 1000


def test_settled_means_separated_throughout_the_last_tenth(tmp_path):
    sweep = {**EXAMPLE_1, "iterations": 995, "record": "all"}
    results = xr.load_dataset(run_sweep(tmp_path, sweep, "--set", "step_size=0.025"))
    separated = (results.ici < 0.01).values
    stays = separated[..., 895:].all(axis=-1)
    assert stays.any() and (separated[..., -1] & ~stays).any()
    np.testing.assert_array_equal(results.status == 1, stays)
    began = 996 - np.argmin(separated[..., ::-1], axis=-1)
    np.testing.assert_array_equal(results.settled_at, np.where(stays, began, np.inf))


@pytest.mark.parametrize("degrees, separated", [(44, False), (18, False), (17, True)])
def test_the_default_threshold_bounds_each_output(tmp_path, degrees, separated):
    mixing, (cos, sin) = np.eye(21), (np.cos(np.radians(degrees)), np.sin(np.radians(degrees)))
    mixing[:2, :2] = [[cos, -sin], [sin, cos]]  # tan² passes 0.1 at 17.5°
    sweep = {"trials": 2, "iterations": 10, "fixed": {"mixing": mixing.tolist(), "step_size": 1e-9, "kick_size": 0}}
    assert ((xr.load_dataset(run_sweep(tmp_path, sweep)).settled_at == 0) == separated).all()


def batch_sizes(**budget):
    fixed = {key: value for key, value in EXAMPLE_1["fixed"].items() if key not in ("step_size", "batch_size")}
    grid = {"pair": {"zip": {"batch_size": [1, 16], "step_size": [0.0016, 0.0256]}}}
    return {"trials": 200, "threshold": 0.01, "fixed": fixed, "grid": grid, **budget}


def test_batch_sizes_get_equal_samples(tmp_path):
    summary = summary_of(run_sweep(tmp_path, batch_sizes()))
    assert summary["samples"] == 200_000
    small, large = (cell["unperturbed"] for cell in summary["cells"])
    assert small["settled_share"] == pytest.approx(large["settled_share"], abs=0.15)
    assert small["median_first_hit_samples"] == pytest.approx(large["median_first_hit_samples"], rel=0.15)
    assert {rank["problem"] for rank in summary["ranking"]} == {0}
    assert "samples" in icasweep("summary", tmp_path / "sweep.h5").stdout.splitlines()[3]


def test_unequal_budgets_are_not_ranked_together(tmp_path):
    ranking = summary_of(run_sweep(tmp_path, batch_sizes(iterations=20_000)))["ranking"]
    assert {(rank["problem"], rank["budget"]) for rank in ranking} == {(0, 20_000), (1, 320_000)}


def test_the_best_settings_are_none_that_theory_flags(tmp_path):
    sweep = {"trials": 10, "iterations": 200, "fixed": {"mixing": SADDLE}, "grid": {"step_size": [0.004, 0.2]}}
    path = run_sweep(tmp_path, sweep)
    with h5py.File(path, "r+") as file:  # as if the noisy step had been lucky
        file["status"][...], file["settled_at"][...] = 1, [[150, 30], [100, 10]]
    summary = summary_of(path)
    assert [cell["flag"] for cell in summary["cells"]] == ["none", "noise_floor"]
    assert [(rank["cell"], rank["median_settled_at_samples"]) for rank in summary["ranking"]] == [(0, 1000), (0, 1500)]


def test_the_best_cell_on_observations_is_not_biased_against_whiteness(tmp_path):
    mixed = np.random.default_rng(1).laplace(size=(20000, 2)) @ [[1, 0.8], [-0.7, 1]]
    np.savetxt(tmp_path / "mixed.csv", mixed, delimiter=",")
    # Only the rule with whiteness has a step that is quiet enough to end well.
    grid = {"rule": {"zip": {"whiteness": [False, True], "step_size": [0.15, 0.01]}}}
    fixed = {"nonlinearity": "tanh", "kick_size": 0, "batch_size": 40}
    sweep = {"observations": "mixed.csv", "trials": 20, "iterations": 5000, "fixed": fixed, "grid": grid}
    summary = summary_of(run_sweep(tmp_path, sweep))
    plain, white = (cell["unperturbed"] for cell in summary["cells"])
    assert white["agreement"] > plain["agreement"] and white["median_final_contrast"] < plain["median_final_contrast"]
    assert summary["best"]["cell"] == 1


def test_a_run_that_ends_better_on_fewer_samples_is_the_best(tmp_path):
    np.savetxt(tmp_path / "mixed.csv", np.random.default_rng(1).laplace(size=(4000, 2)) @ SADDLE, delimiter=",")
    grid = {"pair": {"zip": {"batch_size": [32, 64], "step_size": [0.02, 1e-6]}}}
    sweep = {"observations": "mixed.csv", "trials": 12, "iterations": 1000, "fixed": {"kick_size": 0}, "grid": grid}
    assert summary_of(run_sweep(tmp_path, sweep))["best"]["cell"] == 0


@pytest.mark.parametrize("iterations", [1, 50])
def test_losing_every_pair_harms_though_a_median_is_0(tmp_path, iterations):
    sweep = {"trials": 40, "iterations": iterations, "fixed": {"mixing": [[1, 0], [0, 1]], "kick_decay": "1"}}
    (cell,) = summary_cells(run_sweep(tmp_path, sweep, "--set", "step_size=1e-6"))
    assert (cell["losses"], cell["unperturbed"]["median_settled_at"], cell["verdict"]) == (40, 0, "harms")
    assert "harms" in icasweep("summary", tmp_path / "sweep.h5", "--verdict", "harms").stdout


def test_a_filter_keeps_the_caution_about_too_few_trials(tmp_path):
    path = planted(tmp_path, np.tile([[100], [20]], (8, 1, 40)))
    for where in [(), ("--where", "kick_size=1"), ("--cell", 0)]:
        assert any("Run more trials" in caution for caution in summary_of(path, *where)["cautions"])


def test_a_parameter_whose_effects_cancel_still_has_a_total_share(tmp_path):
    icasweep("run", SWEEPS / "quick.json", "-o", tmp_path / "quick.h5", "--set", "trials=200")
    summary = summary_of(tmp_path / "quick.h5")
    logs = np.log([cell["speed_up"] for cell in summary["cells"]]).reshape(2, 2, 3)
    own, total = logs.mean(axis=(0, 1)).var() / logs.var(), logs.var(axis=2).mean() / logs.var()
    assert own < 0.1 and total > 0.25
    assert f"kick_size {total:.0%} ({own:.0%})" in summary["findings"][-1]


@pytest.mark.parametrize("update, exit_code", [(50_001, 2), (5_000_001, 1)], ids=["at once", "when it is reached"])
def test_a_negative_step_is_refused(tmp_path, update, exit_code):
    fixed = {"mixing": SADDLE, "step_decay": f"1 - 2 * (n == {update})"}
    sweep = write_sweep(tmp_path / "sweep.json", {"trials": 1, "iterations": 6_000_000, "fixed": fixed})
    message = icasweep("run", sweep, "-o", tmp_path / "out.h5", expect=exit_code).stderr
    assert "step_decay" in message and f"n = {update}" in message


@pytest.mark.parametrize("variance", [1e-24, 1e24])
def test_the_documented_variances_run(tmp_path, variance):
    fixed = {"mixing": SADDLE, "source_variance": variance, "initial": "whitening", "step_size": 0.004, "kick_size": 0}
    (cell,) = summary_cells(run_sweep(tmp_path, {"trials": 8, "fixed": fixed}))
    assert cell["unperturbed"]["settled_share"] == 1


@pytest.mark.parametrize("name", ["wins", "flag", "perturbed_settled_share"])
def test_an_axis_named_like_a_column_has_a_column_of_its_own(tmp_path, name):
    grid = {name: {"zip": {"step_size": [0.001, 0.002]}}}
    path = run_sweep(tmp_path, {"trials": 2, "iterations": 10, "fixed": {"mixing": SADDLE}, "grid": grid})
    header = icasweep("summary", path, "--csv").stdout.splitlines()[0].split(",")
    assert len(header) == len(set(header)) and {name, f"grid_{name}"} <= set(header)
    assert len({row[f"grid_{name}"] for row in csv_rows("summary", path, "--csv")}) == 2


def test_the_guided_kick_is_called_a_batch_method(tmp_path):
    path = run_sweep(tmp_path, {**EXAMPLE_1, "iterations": 200}, "--set", "kick=guided")
    assert any("read their samples several times" in caution for caution in summary_of(path)["cautions"])


def test_a_summarys_named_values_reach_separate(tmp_path):
    np.savetxt(tmp_path / "mixed.csv", np.random.default_rng(1).laplace(size=(2000, 2)) @ SADDLE, delimiter=",")
    # One name is no number, and the other is the wrong one.
    fixed = {"mixing": SADDLE, "step_size": {"name": "slow", "value": 0.002}, "nonlinearity": "tanh"}
    grid = {
        "batch_size": [{"name": "7", "value": 32}, 8],
        "algorithm": {"zip": {"whiteness": [True]}, "labels": ["white"]},
    }
    path = run_sweep(tmp_path, {"trials": 2, "iterations": 10, "fixed": fixed, "grid": grid})
    (tmp_path / "cell.json").write_text(icasweep("summary", path, "--json", "--cell", 0).stdout)
    icasweep("separate", "mixed.csv", "-o", "out.h5", "--parameters", "cell.json", cwd=tmp_path)
    with h5py.File(tmp_path / "out.h5") as file:
        used = json.loads(file.attrs["parameters"])
    assert (used["step_size"], used["batch_size"]) == (0.002, 32)


def test_separate_bounds_w_after_the_kick(tmp_path):
    np.savetxt(tmp_path / "mixed.csv", np.random.default_rng(1).laplace(size=(2000, 2)) @ SADDLE, delimiter=",")
    # Left unbounded, such a kick makes the next update overflow.
    options = ["--kick", "additive", "--kick-size", 1e150, "--kick-times", "k^4", "--max-norm", 2]
    icasweep("separate", "mixed.csv", "-o", "out.h5", *options, cwd=tmp_path)
    with h5py.File(tmp_path / "out.h5") as file:
        assert file.attrs["restarts"] == 0 and file.attrs["converged"]
