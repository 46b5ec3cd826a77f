"""`replay` against the sweep that it repeats."""

import csv
import io
import shutil

import h5py
import numpy as np
import pytest
import xarray as xr
from harness import icasweep, run_sweep

ITERATIONS = 9000  # more than one slab of W
SWEEP = {
    "trials": 9,
    "iterations": ITERATIONS,
    "seed": 5,
    "fixed": {"batch_size": 3, "kick_size": 0.3, "kick_times": "10*k^2"},
    "grid": {
        "mixing": [{"name": "plain", "matrix": [[1, 0.5], [0.3, 1]]}, {"random": {"dimension": 3, "condition": 3}}],
        "step_size": [0.002, 5],
        "kick": ["additive", "rotation"],
    },
}
FIRST_CELL = ("--where", "mixing=plain", "--where", "step_size=2e-3", "--where", "kick=additive")


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return run_sweep(tmp_path_factory.mktemp("replay"), SWEEP)


@pytest.fixture
def copy(results, tmp_path):
    return shutil.copy(results, tmp_path / "copy.h5")


def replayed(results, folder, *arguments):
    messages = icasweep("replay", results, "-o", folder / "trial.h5", *arguments).stderr
    return xr.load_dataset(folder / "trial.h5"), messages


@pytest.mark.parametrize("cell", range(8))
def test_a_replay_has_the_bits_of_the_sweep(results, tmp_path, cell):
    trial, messages = replayed(results, tmp_path, "--cell", cell, "--trial", 1)
    place = dict(zip(SWEEP["grid"], np.unravel_index(cell, (2, 2, 2)), strict=True))
    stored = xr.load_dataset(results).isel(place).sel(trial=1)
    assert messages.count("bit for bit") == 2
    assert trial.sizes["iteration"] == ITERATIONS + 1
    np.testing.assert_array_equal(trial.ici[:, -1], stored.final_ici)
    np.testing.assert_array_equal(trial.amari[:, -1], stored.final_amari)
    np.testing.assert_array_equal(trial.first_hit, stored.first_hit)
    for separated, settled_at in zip(trial.separated.values, stored.settled_at.values, strict=True):
        assert settled_at == (np.flatnonzero(separated == 0).max(initial=-1) + 1 if separated[-1] else np.inf)
    if stored.step_size == 5:
        assert np.isnan(trial.unmixing[:, -1]).all() and "diverged at" in messages
    else:
        squares = (trial.unmixing.values @ trial.mixing.values) ** 2
        np.testing.assert_allclose(trial.ici, (squares.sum(-1) / squares.max(-1) - 1).sum(-1), atol=1e-12)


def test_kicks_are_recorded(results, tmp_path):
    trial, _ = replayed(results, tmp_path, *FIRST_CELL)
    k = np.arange(1, 31)
    np.testing.assert_array_equal(trial.kick_iteration, 10 * k**2)
    assert 0.9 < (abs(trial.kick_change) * k[:, None, None] / 0.3).max() <= 1 + 1e-9
    gap = trial.unmixing.sel(solver="perturbed") - trial.unmixing.sel(solver="unperturbed")
    assert not gap[:10].any()
    np.testing.assert_allclose(gap[10], trial.kick_change[0], atol=1e-14)


def test_csv_has_the_same_bits(results, tmp_path):
    arguments = (*FIRST_CELL, "--trial", 8, "--solver", "perturbed")
    trial, _ = replayed(results, tmp_path, *arguments)
    text = icasweep("replay", results, *arguments).stdout
    for _ in range(2):  # the second replaces the first
        icasweep("replay", results, *arguments, "-o", tmp_path / "trial.CSV")
    assert (tmp_path / "trial.CSV").read_text() == text
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [float(row["w_1_2"]) for row in rows] == list(trial.unmixing.values[0, :, 0, 1])
    assert [float(row["ici"]) for row in rows] == list(trial.ici.values[0])
    assert [float(row["kick_2_1"]) for row in rows if row["kick"] != "0"] == list(trial.kick_change.values[:, 1, 0])


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--where", "mixing=plain", "--where", "kick=rotation"], "step_size may be 0.002, 5"),
        (["--where", "step_size=0.1"], "0.002, 5"),
        (["--cell", 8], "0 to 7"),
        (["--cell", 0, "--trial", 9], "0 to 8"),
        (["--cell", 0, "--trial=-1"], "0 to 8"),
        (["--cell", 0, "--solver", "kicked"], "use one of unperturbed, perturbed"),
        (["--cell", 0, "-o", "trial.txt"], ".h5 or .csv"),
    ],
)
def test_a_bad_choice_is_explained(results, tmp_path, arguments, message):
    assert message in icasweep("replay", results, *arguments, expect=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_a_replay_of_a_turning_mixture_replaces_an_earlier_one(tmp_path):
    results = run_sweep(tmp_path, {"trials": 2, "iterations": 50, "fixed": {"mixing": [[1, 0], [0, 1]], "drift": 1e-4}})
    for number in (0, 1):
        trial, _ = replayed(results, tmp_path, "--trial", number)
        assert trial.attrs["trial"] == number and "turn_generator" in trial


def test_other_files_are_never_replaced(copy, tmp_path):
    table = tmp_path / "mine.csv"
    table.write_text("solver,my notes\n")
    for output in (copy, table):
        before = output.read_bytes()
        icasweep("replay", copy, "--cell", 0, "-o", output, expect=2)
        assert output.read_bytes() == before


@pytest.mark.parametrize("output", ["trial.h5", "trial.csv"])
def test_a_replay_that_differs_from_the_file_fails(copy, tmp_path, output):
    with h5py.File(copy, "r+") as file:
        file["final_ici"][0, 1, 0, 0, 0] = np.nextafter(file["final_ici"][0, 1, 0, 0, 0], 1)
    messages = icasweep("replay", copy, "--cell", 0, "-o", tmp_path / output, expect=1).stderr
    assert "the perturbed replay is not the file's trial" in messages
    assert list(tmp_path.iterdir()) == [copy]


def test_a_pending_trial_and_another_solver_are_pointed_out(copy, tmp_path):
    with h5py.File(copy, "r+") as file:
        file["status"][0] = 0
        file.attrs["solver_fingerprint"] = "another"
    _, messages = replayed(copy, tmp_path, "--cell", 0, "--solver", "unperturbed")
    assert "no result for it" in messages and "NOT have the file's fingerprint" in messages
