"""Noise, drift, jumps, source laws and recordings in order of time, as users meet them."""

import json

import h5py
import numpy as np
import pytest
import scipy.linalg
import xarray as xr
from analysis_harness import SADDLE, csv_rows, strict_json, summary_cells
from harness import icasweep, mpirun, result_bits, run_sweep, write_sweep

IDENTITY = [[1, 0], [0, 1]]
SKEWED = [[1, 0.8], [0.2, 0.6]]
STEPS = {"slow": {"step_size": 0.002}, "fast": {"step_size": 0.008}}
EVERYTHING = {
    "trials": 20,
    "iterations": 300,
    "solvers": {"plain": {}, "guided": {"kick": "guided"}, "mm": {"algorithm": "mm"}, "fit": {"algorithm": "picard"}},
    "fixed": {
        "mixing": {"random": {"dimension": 3}},
        "nonlinearity": "tanh",
        "source_law": ["exponential", {"student": 5}, "laplace"],
        "initial": {"angle": 20},
        "outlier_share": 0.01,
        "jump_at": 1005,
        "jump_angle": 30,
    },
    "grid": {"snr_db": [None, 20], "drift": [0, 1e-4]},
}


def summary(path, *arguments):
    return strict_json(icasweep("summary", path, "--json", *arguments).stdout)


def test_the_bits_survive_ranks_extension_and_replay(tmp_path):
    whole = run_sweep(tmp_path, EVERYTHING, name="whole")
    assert result_bits(run_sweep(tmp_path, EVERYTHING, name="ranks", launcher=mpirun(3))) == result_bits(whole)
    run_sweep(tmp_path, {**EVERYTHING, "grid": {}})
    assert "240 of 320 results" in icasweep("run", tmp_path / "whole.json", "-o", tmp_path / "sweep.h5").stderr
    assert result_bits(tmp_path / "sweep.h5") == result_bits(whole)
    assert icasweep("replay", whole, "--cell", 3, "--trial", 19).stderr.count("bit for bit") == 4
    plan = icasweep("plan", tmp_path / "whole.json").stdout
    assert "exponential; skewness 2" in plan and "Student's t, 5 degrees" in plan


def test_a_replay_has_all_that_gives_its_ici(tmp_path):
    path = run_sweep(tmp_path, {**EVERYTHING, "solvers": {"plain": {}}})
    icasweep("replay", path, "--cell", 3, "-o", tmp_path / "trial.h5")
    trial = xr.load_dataset(tmp_path / "trial.h5").isel(solver=0)
    for n in (0, 101, 102, 300):
        angle = 1e-4 * 10 * n + (np.pi / 6 if n > 101 else 0)
        turn = scipy.linalg.expm(angle * trial.turn_generator.values)
        powers = (trial.unmixing.values[n] @ trial.mixing.values @ turn) ** 2
        assert trial.ici[n] == pytest.approx((powers.sum(1) / powers.max(1) - 1).sum(), rel=1e-8)
    assert xr.load_dataset(path).mean_ici[0, 0, 1, 1] == pytest.approx(trial.ici[156::8].mean(), rel=1e-5)


def test_defaults_that_are_spelt_out_change_nothing(tmp_path):
    plain = {"trials": 10, "iterations": 200, "fixed": {"mixing": SADDLE, "source_kurtosis": 3, "nonlinearity": "tanh"}}
    bits = result_bits(run_sweep(tmp_path, plain))
    spelt = {"snr_db": None, "drift": 0, "outlier_share": 0, "outlier_size": 10, "jump_at": None}
    run_sweep(tmp_path, {**plain, "fixed": plain["fixed"] | spelt})
    assert len(strict_json(icasweep("status", tmp_path / "sweep.h5", "--json").stdout)["writers"]) == 1
    by_law = {**plain, "fixed": {"mixing": SADDLE, "source_law": "laplace", "nonlinearity": "tanh"}}
    assert result_bits(run_sweep(tmp_path, by_law, name="law")) == bits


def test_more_noise_is_the_same_noise(tmp_path):
    # From a separating W, one tiny step is linear in the noise.
    fixed = {"mixing": SKEWED, "initial": {"angle": 0}, "precision": "double", "step_size": 0.1}
    sweep = {"trials": 3, "iterations": 1, "fixed": fixed, "grid": {"snr_db": [None, 80, 60]}}
    unmixing = xr.load_dataset(run_sweep(tmp_path, sweep)).unmixing.values[:, 0, :, -1]
    faint, louder = unmixing[:, 1] - unmixing[:, 0], unmixing[:, 2] - unmixing[:, 0]
    np.testing.assert_allclose(louder, 10 * faint, atol=0.05 * np.abs(louder).max())


def test_each_problem_goes_by_the_measure_that_suits_it(tmp_path):
    problems = {
        "snr_db": [None, 30, 10, None, None, 10],
        "drift": [0, 0, 0, 2e-5, 0, 0],
        "jump_at": [None, None, None, None, 20000, 20000],
    }
    fixed = {"mixing": SKEWED, "initial": {"angle": 20}, "jump_angle": 30}
    path = run_sweep(
        tmp_path,
        {"trials": 101, "iterations": 8000, "solvers": STEPS, "fixed": fixed, "grid": {"problem": {"zip": problems}}},
    )
    answer, results = summary(path), xr.load_dataset(path)
    measures = ["settled_at", "settled_at", "mean_ici", "mean_ici", "time_to_recover", "mean_ici"]
    assert [cell["measure"] for cell in answer["cells"]] == measures
    assert [row["measure"] for row in csv_rows("summary", path, "--csv")] == measures
    for number, (cell, measure) in enumerate(zip(answer["cells"], measures, strict=True)):
        costs = results["mean_ici" if measure == "mean_ici" else "settled_at"].values[:, :, number]
        costs = costs - 2000 if measure == "time_to_recover" else costs
        slow, fast = np.median(costs, axis=0)
        assert cell["speed_up"] == pytest.approx(slow / fast, rel=1e-6)
        assert cell["speed_up_low"] <= cell["speed_up"] <= cell["speed_up_high"]
        assert cell["wins"] == (costs[:, 1] < costs[:, 0]).sum()
        assert cell["fast"][f"median_{measure}"] == pytest.approx(fast, rel=1e-6)
        first = next(rank for rank in answer["ranking"] if rank["problem"] == number)
        assert (first["measure"], first["solver"]) == (measure, "fast" if fast < slow else "slow")
    assert [answer["cells"][number]["verdict"] for number in (0, 3, 4)] == ["helps"] * 3

    # A long step settles sooner, and then stays further off.
    assert summary_cells(path, "--measure", "mean_ici")[0]["verdict"] == "harms"
    assert summary_cells(path, "--measure", "settled_at")[2]["unclear_because"] == "nothing settles"
    icasweep("run", tmp_path / "sweep.json", "-o", path, "--set", "measure=mean_ici")
    assert {cell["measure"] for cell in summary_cells(path)} == {"mean_ici"}
    assert "The measure is mean_ici." in icasweep("summary", path).stdout
    assert '"words":["settled_at"]' in icasweep("report", path, "-o", "-", "--measure", "settled_at").stdout


def test_two_outputs_on_one_source_win_nothing(tmp_path):
    # W = I barely moves at the short step, and both its outputs hold the first source.
    solvers = {"moving": {}, "stuck": {"step_size": 1e-5}}
    fixed = {"mixing": [[1, 0.1], [1, 0.2]], "snr_db": 15, "step_size": 0.004}
    answer = summary(run_sweep(tmp_path, {"trials": 50, "iterations": 5000, "solvers": solvers, "fixed": fixed}))
    (cell,) = answer["cells"]
    assert cell["speed_up"] > 2 and cell["verdict"] == "unclear"
    assert [(rank["solver"], rank["flag"]) for rank in answer["ranking"]] == [
        ("moving", "none"),
        ("stuck", "missed_source"),
    ]
    assert "two outputs on one source" in " ".join(answer["cautions"])


def test_a_solver_that_hovers_at_the_threshold_beats_one_that_never_reaches_it(tmp_path):
    solvers = {"infomax": {}, "fastica": {"algorithm": "fastica"}}
    fixed = {"mixing": [[1, 0.1], [1, 0.2]], "snr_db": 20}
    answer = summary(run_sweep(tmp_path, {"trials": 60, "iterations": 5000, "solvers": solvers, "fixed": fixed}))
    assert answer["ranking"][0]["solver"] == "fastica"


def test_a_jump_before_separation_is_pointed_out(tmp_path):
    sweep = {"trials": 40, "fixed": {"mixing": SADDLE, "jump_at": 100_000, "jump_angle": 0}}
    answer = summary(run_sweep(tmp_path, sweep))
    assert answer["cells"][0]["speed_up_kind"] == "at_least"
    assert "had not separated before the jump" in " ".join(answer["cautions"])


def test_export_has_each_trials_time_to_recover(tmp_path):
    solvers = {"small": {"batch_size": 5}, "large": {"batch_size": 10}}
    fixed = {"mixing": IDENTITY, "step_size": 0.004, "jump_angle": 20}
    sweep = {"trials": 9, "samples": 40_000, "solvers": solvers, "fixed": fixed, "grid": {"jump_at": [5000, 10_000]}}
    path = run_sweep(tmp_path, sweep | {"threshold": 0.05})
    rows = csv_rows("export", path)
    for row in rows:
        before = int(row["jump_at"]) / solvers[row["solver"]]["batch_size"]
        assert float(row["time_to_recover"]) == max(0, float(row["settled_at"]) - before)
    times = [float(row["time_to_recover"]) for row in rows if (row["cell"], row["solver"]) == ("1", "large")]
    assert 0 < np.median(times) == summary_cells(path)[1]["large"]["median_time_to_recover"]


def test_rounding_wins_no_trial(tmp_path):
    solvers = {"double": {"precision": "double"}, "mixed": {}}
    fixed = {"mixing": SKEWED, "drift": 1e-5, "step_size": 0.004}
    (cell,) = summary_cells(
        run_sweep(tmp_path, {"trials": 100, "iterations": 3000, "solvers": solvers, "fixed": fixed})
    )
    assert cell["ties"] == 100


def test_tuning_never_removes_the_noise_or_the_drift(tmp_path):
    grid = {"snr_db": [20, 10], "drift": [1e-5, 1e-4], "step_size": [0.002, 0.008]}
    path = run_sweep(tmp_path, {"trials": 20, "iterations": 2000, "fixed": {"mixing": SKEWED}, "grid": grid})
    problems = {(rank["parameters"]["snr_db"], rank["parameters"]["drift"]) for rank in summary(path)["ranking"]}
    assert len(problems) == 4


def test_theory_tracks_and_keeps_to_its_assumptions(tmp_path):
    fixed = {"mixing": IDENTITY, "whiteness": True, "drift": 2e-5}
    sweep = write_sweep(tmp_path / "s.json", {"fixed": fixed, "grid": {"step_size": [1e-4, 0.001, 0.004, 0.05]}})
    (problem,) = strict_json(icasweep("theory", sweep, "--json").stdout)
    (tracking,) = problem["tracking"]
    errors = [step["tracking_error"] for step in tracking["steps"]]
    assert errors[:3] == [None, pytest.approx(0.0140, rel=0.01), pytest.approx(0.00127, rel=0.01)]
    assert tracking["best_step"] == pytest.approx(0.0065, rel=0.02)
    assert not any(problem["flagged"].values())
    assert "the best step under this drift is 0.006" in icasweep("theory", sweep).stdout

    def flags(**fixed):
        sweep = {"trials": 1, "iterations": 20, "fixed": {"mixing": SADDLE, **fixed}}
        return summary_cells(run_sweep(tmp_path, sweep, name=str(hash(json.dumps(fixed)))))[0]["flag"]

    assert flags(source_law="exponential") == flags(source_kurtosis=3, drift=1e-5) == "unstable"
    assert flags(source_kurtosis=3, snr_db=10) == flags(source_kurtosis=3, outlier_share=0.1) == "none"
    assert flags(source_law={"student": 5}) == flags(source_law="exponential", nonlinearity="tanh") == "none"
    assert flags(source_law=["gaussian", "gaussian"], nonlinearity="tanh") == "unstable"
    assert "no noise" in icasweep("theory", sweep, "--set", "snr_db=10", expect=2).stderr


def test_a_recording_with_a_jump_settles_only_when_shuffled(tmp_path):
    sources = np.random.default_rng(1).laplace(size=(2, 100_000))
    turn = scipy.linalg.expm(np.pi / 6 * np.array([[0, -1], [1, 0]]))
    signals = SKEWED @ np.hstack([sources[:, :50_000], turn @ sources[:, 50_000:]])
    with h5py.File(tmp_path / "jump.h5", "w") as file:
        file["signals"] = signals.T
    sweep = {
        "observations": "jump.h5",
        "trials": 30,
        "iterations": 20_000,
        "solvers": {"plain": {}},
        "fixed": {"step_size": 0.004, "nonlinearity": "tanh"},
    }
    assert "random order" in " ".join(summary(run_sweep(tmp_path, sweep))["cautions"])
    path = run_sweep(tmp_path, {**sweep, "grid": {"sample_order": ["random", "time"]}})
    shuffled, played = (cell["plain"]["settled_share"] for cell in summary_cells(path))
    assert shuffled > 0.5 and played < 0.2
    assert "bit for bit" in icasweep("replay", path, "--cell", 1, "--trial", 7).stderr


@pytest.mark.parametrize(
    "fixed, place, cause",
    [
        ({"source_law": {"student": 2}}, "fixed.source_law.student", "no finite variance"),
        ({"source_law": {"quantile": "tan(pi*(u-0.5))"}}, "fixed.source_law.quantile", "no finite variance"),
        ({"source_law": ["laplace", {"quantile": "-log(u)"}]}, "fixed.source_law[1].quantile", "must increase"),
        ({"source_law": {"quantile": "sqrt(u-0.2)"}}, "fixed.source_law.quantile", "must be finite"),
        ({"source_law": {"quantile": "x^2"}}, "fixed.source_law.quantile", "unknown variable"),
        ({"source_law": "Exponential"}, "fixed.source_law", 'did you mean "exponential"'),
        ({"source_law": ["laplace"] * 3}, "fixed.source_law", "suits 3 sources"),
        ({"source_law": "laplace", "source_kurtosis": 3}, "fixed.source_kurtosis", "takes its place"),
        ({"source_law": {"mixture": {"weights": [1, 1], "means": [0], "deviations": [1, 1]}}}, "means", "each weight"),
        ({"jump_angle": 30}, "fixed.jump_angle", "without jump_at"),
        ({"outlier_size": 3}, "fixed.outlier_size", "without outlier_share"),
        ({"outlier_share": 5}, "fixed.outlier_share", "0 to 1"),
        ({"jump_at": 190_000}, "jump_at", "last tenth"),
        ({"sample_order": "time"}, "fixed.sample_order", "no order"),
        ({"initial": {"angle": 10}, "nonlinearity": {"formula": "y/(1+y^2)"}}, "solver", "no separating equilibrium"),
    ],
)
def test_a_problem_that_makes_no_sense_is_refused(fixed, place, cause, tmp_path):
    sweep = write_sweep(tmp_path / "s.json", {"fixed": {"mixing": SADDLE, **fixed}})
    message = icasweep("run", sweep, "-o", tmp_path / "out.h5", expect=2).stderr
    assert place in message and cause in message
    assert not (tmp_path / "out.h5").exists()
