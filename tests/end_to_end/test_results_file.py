"""The results file as outside tools see it, and what the program does with files that it must not write."""

import json
import resource
import shutil
import subprocess

import h5py
import numpy as np
import pytest
import xarray as xr
from harness import PROGRAM, RESULT_VARIABLES, icasweep, result_bits, run_sweep, write_sweep

SWEEP = {
    "seed": 9007199254740993,
    "trials": 5,
    "iterations": 300,
    "grid": {
        "step_size": {"geomspace": [1e-3, 1e-1, 3]},
        "mixing": [{"name": "Schräg", "matrix": [[1, -4], [1, 1]]}, {"random": {"dimension": 3, "condition": 2}}],
        "schedule": {"zip": {"batch_size": [5, 10], "kick_decay": ["1/k", "1/k^2"]}},
    },
    "exclude": ["step_size < 0.005 && batch_size == 10"],
    "record": {"checkpoints": [0, 10, 300], "ici_trials": 4, "unmixing_trials": 2},
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return run_sweep(tmp_path_factory.mktemp("finished"), SWEEP)


def status_of(path):
    return json.loads(icasweep("status", path, "--json").stdout)


def forget_trials_from(path, first):
    with h5py.File(path, "r+") as file:
        codes = file["status"][first:]
        file["status"][first:] = np.where(codes == 4, 4, 0)


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4", None])
def test_xarray_sees_named_axes(finished, engine):
    with xr.open_dataset(finished, engine=engine) as results:
        assert set(results.data_vars) == {*RESULT_VARIABLES, "ici", "unmixing"}
        for name in RESULT_VARIABLES:
            assert results[name].dims == ("trial", "solver", "step_size", "mixing", "schedule")
        assert list(results.solver.values) == ["unperturbed", "perturbed"]
        assert list(results.step_size.values) == [1e-3, 1e-2, 1e-1]
        assert results.mixing.values[0] == "Schräg"
        assert results.batch_size.dims == ("schedule",) and list(results.batch_size.values) == [5, 10]
        assert list(results.coords["kick_decay"].values) == ["1/k", "1/k^2"]
        assert results.status.dtype == np.uint8
        assert results.status.flag_meanings == "pending settled unsettled diverged excluded skipped"
        assert list(results.status.flag_values) == [0, 1, 2, 3, 4, 5]
        assert int(results.attrs["seed"]) == SWEEP["seed"]
        assert json.loads(results.attrs["sweep"])["trials"] == 5

        excluded = results.status == 4
        assert excluded.sum() == 5 * 2 * 2 and excluded.sel(step_size=1e-3).isel(schedule=1).all()
        assert (results.status == 3).any()
        for name in RESULT_VARIABLES[1:]:
            assert (results[name].isnull() == excluded).all()
            assert np.isposinf(results[name].values[results.status.values == 3]).all()

        last_ici = results.ici.sel(checkpoint=300).values
        np.testing.assert_allclose(last_ici, results.final_ici.values[:4], rtol=1e-6)  # traces are float32
        start = results.unmixing.sel(checkpoint=0, step_size=1e-2, solver="perturbed").isel(schedule=0).values
        # The solver recovers W from W A, with rounding.
        np.testing.assert_allclose(start[1, 0], [[1, 0, np.nan], [0, 1, np.nan], [np.nan] * 3], atol=1e-12)
        np.testing.assert_allclose(start[1, 1], np.eye(3), atol=1e-12)
    with xr.open_dataset(finished, engine=engine, group="writers") as writers:
        assert writers.build.values[0].startswith("icasweep") and writers.results.values[0] == 100


def test_ncdump_sees_named_axes(finished):
    text = subprocess.run(["ncdump", finished], capture_output=True, text=True, check=True).stdout
    assert "ubyte status(trial, solver, step_size, mixing, schedule)" in text
    assert 'solver = "unperturbed", "perturbed"' in text
    assert "phony" not in text


def test_status_counts_what_the_file_holds(finished, tmp_path):
    assert "finished: 100%" in icasweep("status", finished).stdout
    partial = shutil.copy(finished, tmp_path)
    forget_trials_from(partial, 3)
    report = status_of(partial)
    assert (report["state"], report["done"], report["total"], report["complete_trials"]) == ("stopped", 60, 100, 3)
    with h5py.File(partial) as file:
        assert list(report["perturbed"].values()) == list(np.bincount(file["status"][:, 1].ravel(), minlength=6))
    assert "stopped: 60%" in icasweep("status", partial).stdout
    assert icasweep("status", partial, "--count").stdout == "60\n"


def test_status_sees_a_run_and_does_not_disturb_it(tmp_path):
    sweep = write_sweep(tmp_path / "s.json", {"iterations": 10**9, "fixed": {"mixing": {"rotation": 30}}})
    output = tmp_path / "out.h5"
    with subprocess.Popen([PROGRAM, "run", sweep, "-o", output, "--threads", "1"]) as run:
        try:
            while not output.exists():
                with pytest.raises(subprocess.TimeoutExpired):
                    run.wait(0.02)
            assert status_of(output)["state"] == "running"
            assert f"process {run.pid}" in icasweep("run", sweep, "-o", output, expect=2).stderr
            assert run.poll() is None
        finally:
            run.kill()
    assert status_of(output)["state"] == "stopped"


def test_an_open_notebook_does_not_block_a_run(finished, tmp_path):
    output = shutil.copy(finished, tmp_path)
    forget_trials_from(output, 1)
    with h5py.File(output, locking=True) as notebook:
        run_sweep(tmp_path, SWEEP)
        assert (notebook["status"][()] != 0).all()
    assert result_bits(output) == result_bits(finished)


@pytest.mark.parametrize("repack", [[], ["-f", "GZIP=1", "-m", "1"]], ids=["moved", "compressed"])
def test_a_repacked_file_is_read_and_resumed(finished, tmp_path, repack):
    partial = shutil.copy(finished, tmp_path / "partial.h5")
    forget_trials_from(partial, 2)
    output = tmp_path / "sweep.h5"
    subprocess.run(["h5repack", *repack, partial, output], check=True)
    assert status_of(output) == status_of(partial)
    assert result_bits(run_sweep(tmp_path, SWEEP)) == result_bits(finished)


def test_a_finished_file_is_not_touched_even_if_compressed(finished, tmp_path):
    output = tmp_path / "sweep.h5"
    subprocess.run(["h5repack", "-f", "GZIP=1", "-m", "1", finished, output], check=True)
    before = output.read_bytes()
    assert run_sweep(tmp_path, SWEEP).read_bytes() == before
    assert icasweep("summary", output, "--csv").stdout == icasweep("summary", finished, "--csv").stdout


def edited(change):
    def spoil(path):
        with h5py.File(path, "r+") as file:
            change(file)

    return spoil


SPOILS = {
    "not an HDF5 file": lambda path: path.write_text("my notes\n" * 200),
    "is empty": lambda path: path.write_bytes(b""),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-100]),
    "not a results file": lambda path: h5py.File(path, "w").close(),
    "newer": edited(lambda file: file.attrs.modify("format_version", 3)),
    "do not match": edited(lambda file: file.pop("final_ici")),
    "in another order": edited(lambda file: file["solver"].__setitem__(..., file["solver"][()][::-1])),
    "status that has no meaning": edited(lambda file: file["status"].__setitem__(0, 9)),
}


@pytest.mark.parametrize("fault", SPOILS)
def test_a_bad_file_is_named_and_left_alone(finished, tmp_path, fault):
    output = tmp_path / "bad.h5"
    shutil.copy(finished, output)
    SPOILS[fault](output)
    before = output.read_bytes()
    sweep = write_sweep(tmp_path / "sweep.json", SWEEP)
    job = ["--ntasks", 2, "--time", 5]
    readers = ["status"], ["summary"], ["export"], ["report", "-o", tmp_path / "report.html"]
    for command in *readers, ["run", sweep, "-o"], ["submit", sweep, *job, "-o"]:
        message = icasweep(*command, output, expect=2).stderr
        assert fault in message and "bad.h5" in message and "HDF5-DIAG" not in message
    assert output.read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.h5", "sweep.json"]


def test_an_impossible_output_is_refused_before_any_work(tmp_path):
    sweep = write_sweep(tmp_path / "sweep.json", SWEEP)
    output = tmp_path / "out.h5"
    assert "no folder" in icasweep("run", sweep, "-o", tmp_path / "absent/out.h5", expect=2).stderr
    assert "is a folder" in icasweep("run", sweep, "-o", tmp_path, expect=2).stderr
    assert "not an HDF5 file" in icasweep("run", sweep, "-o", sweep, expect=2).stderr

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    assert "ulimit -f" in icasweep("run", sweep, "-o", output, expect=2, preexec_fn=limit_file_size).stderr
    assert list(tmp_path.iterdir()) == [sweep]


def test_a_file_too_large_for_the_disk_is_refused(tmp_path):
    if shutil.disk_usage(tmp_path).free > 4e12:
        pytest.skip("the disk may hold the largest sweep")
    sweep = {"trials": 2e9, "fixed": {"mixing": {"rotation": 30}}, "grid": {"kick_size": list(range(70))}}
    refusal = icasweep("run", write_sweep(tmp_path / "sweep.json", sweep), "-o", tmp_path / "out.h5", expect=2)
    assert "free space" in refusal.stderr
    assert len(list(tmp_path.iterdir())) == 1


def test_a_file_whose_axis_was_sorted_anew_is_refused(tmp_path):
    sweep = {"trials": 2, "iterations": 5, "fixed": {"mixing": [[1, 1], [-1, 1]]}, "grid": {"step_size": [0.2, 0.1]}}
    output = run_sweep(tmp_path, sweep)
    with h5py.File(output, "r+") as file:
        file["step_size"][...] = [0.1, 0.2]
    assert "its step_size is in another order" in icasweep("summary", output, expect=2).stderr
