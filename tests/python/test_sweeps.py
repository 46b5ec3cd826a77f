"""The package's sweeps, against the command line's."""

import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pandas
import pytest
import xarray
from harness import IS_SANITIZED, PROGRAM, ROOT, result_bits, run_sweep, write_sweep
from harness import icasweep as command
from live_runs import ENDLESS, MIXING

import icasweep

SWEEP = {
    "trials": 40,
    "iterations": 3000,
    "fixed": {"mixing": MIXING},
    "grid": {"step_size": [0.002, 0.004, 0.008], "kick": ["additive", "rotation"]},
}
NAMED = {
    "trials": 30,
    "iterations": 2000,
    "solvers": {"plain": {}, "=paper": {"kicks": True}, "nan": {"algorithm": "momentum"}},
    "fixed": {"mixing": {"rotation": 30}},
    "grid": {"step_size": [0.004, 0.008], "max_norm": [None, 3], "whiteness": [False, True]},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return run_sweep(tmp_path_factory.mktemp("results"), SWEEP)


def test_numpy_values_give_the_commands_bits(results, tmp_path):
    sweep = {
        "trials": np.int32(40),
        "iterations": np.float64(3000),
        "fixed": {"mixing": np.array(MIXING)},
        "grid": {"step_size": 0.002 * 2 ** np.arange(3), "kick": pandas.Series(["additive", "rotation"])},
    }
    found = icasweep.run(sweep, tmp_path / "out.h5", threads=np.int64(3))
    assert result_bits(tmp_path / "out.h5") == result_bits(results)
    assert found.settled_at.dims == ("trial", "solver", "step_size", "kick")
    assert found.equals(xarray.load_dataset(results))


def test_a_file_runs_with_overrides_and_is_extended(results, tmp_path):
    file = write_sweep(tmp_path / "sweep.json", SWEEP)
    first = icasweep.run(file, tmp_path / "out.h5", overrides={"trials": 7, "grid.step_size": (0.004,)})
    whole = icasweep.run(str(file), str(tmp_path / "out.h5"))
    assert result_bits(tmp_path / "out.h5") == result_bits(results)
    assert first.settled_at.equals(whole.settled_at.isel(trial=slice(7), step_size=[1]))


def test_a_dict_finds_its_plug_in_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command("init", "--algorithm", "mine.hpp")
    solvers = {"infomax": {}, "mine": {"algorithm": {"file": Path("mine.hpp")}}}
    found = icasweep.run({**SWEEP, "grid": {"step_size": [0.008]}, "solvers": solvers}, "out.h5")
    built_in, mine = found.settled_at.median("trial").squeeze().values
    assert mine == pytest.approx(built_in, rel=0.02)
    with pytest.raises(ValueError, match="never run"):
        icasweep.replay(found)
    assert icasweep.replay(found, algorithms=["mine.hpp"]).settled_at[1] == found.settled_at[0, 1, 0]
    assert icasweep.observations(found, solver="mine", samples=5)[0].shape == (2, 5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"trails": 3}, "trials"),
        ({"grid": {"step_size": np.array([0.1, -0.1])}}, r"grid.step_size\[1\] is -0.1"),
        ({"grid": {"step_size": [0.1, np.nan]}}, r"grid.step_size\[1\].*nan"),
        ({"fixed": {"mixing": np.eye(2) * 1j}}, "fixed.mixing"),
        ({"fixed": {"mixing": MIXING, "batch_size": {10}}}, "fixed.batch_size"),
    ],
)
def test_a_faulty_sweep_is_a_value_error_with_its_place(change, message, tmp_path):
    for call in (icasweep.plan, icasweep.theory, lambda sweep: icasweep.run(sweep, tmp_path / "out.h5")):
        with pytest.raises(ValueError, match=message):
            call(SWEEP | change)
    assert not list(tmp_path.iterdir())


def test_faulty_arguments_are_value_errors(results, tmp_path):
    out = tmp_path / "out.h5"
    calls = {
        "threads is 0": lambda: icasweep.run(SWEEP, out, threads=0),
        "cuda": lambda: icasweep.run(SWEEP, out, device="cdua"),
        "missing.json": lambda: icasweep.run(tmp_path / "missing.json", out),
        "seed": lambda: icasweep.run(SWEEP | {"seed": 2}, results),
        "does not exist": lambda: icasweep.load(tmp_path / os.fsdecode(b"\xff.h5")),
        "harms": lambda: icasweep.summary(results, verdict="harm"),
        "mean_ici": lambda: icasweep.summary(results, measure="mean_ic"),
        "top is 0": lambda: icasweep.summary(results, top=0),
        "never 0.3": lambda: icasweep.summary(results, where={"step_size": 0.3}),
        "whole Dataset": lambda: icasweep.summary(icasweep.load(results).isel(trial=slice(3))),
        "6 are left": lambda: icasweep.replay(results),
        "0 to 39": lambda: icasweep.observations(results, cell=0, trial=40),
        "samples is 30001": lambda: icasweep.observations(results, cell=0, samples=30_001),
        "mixing_at is 3": lambda: icasweep.observations(results, cell=0, mixing_at=[5, 3]),
        "ntasks is 0": lambda: icasweep.submit(SWEEP, out, time=5, ntasks=0, dry_run=True),
        "slurm": lambda: icasweep.submit(SWEEP, out, time=5, scheduler="slrum", dry_run=True),
    }
    for message, call in calls.items():
        with pytest.raises(ValueError, match=message):
            call()
    assert not list(tmp_path.iterdir())


def test_messages_name_arguments_and_not_options(results, tmp_path):
    calls = {
        "choose it with `where` or `cell`": lambda: icasweep.replay(results),
        "^cell is 0, which `where` excludes": lambda: icasweep.replay(results, cell=0, where={"step_size": 0.008}),
        "^cell is 1, which `where` excludes": lambda: icasweep.summary(results, cell=1, where={"step_size": 0.008}),
        "^sort speed: there is no such column": lambda: icasweep.summary(results, sort="speed"),
        "`overrides` .trials.x=1": lambda: icasweep.plan(SWEEP, overrides={"trials.x": 1}),
        "^max_requeues is -1": lambda: icasweep.submit(SWEEP, tmp_path / "o.h5", time=5, max_requeues=-1, dry_run=True),
        "^--top.h5 does not exist": lambda: icasweep.summary("--top.h5"),
    }
    for message, call in calls.items():
        with pytest.raises(ValueError, match=message):
            call()


def test_other_threads_go_on_and_an_exception_stops_the_run(tmp_path):
    begun, answered = threading.Event(), threading.Event()
    threading.Thread(target=lambda: begun.wait() and answered.set()).start()

    def watch(share, text):
        assert 0 <= share < 1 and "results/s" in text
        if answered.is_set():
            raise TimeoutError
        begun.set()

    with pytest.raises(TimeoutError):
        icasweep.run(ENDLESS, tmp_path / "out.h5", progress=watch)
    assert not icasweep.load(tmp_path / "out.h5").status.any()


def test_ctrl_c_leaves_a_file_that_resumes(tmp_path, capsys):
    sweep = {**SWEEP, "trials": 64 if IS_SANITIZED else 6000, "iterations": 20_000}
    output = tmp_path / "out.h5"

    def press(share, text):
        if icasweep.load(output).status.any():
            threading.Timer(0.01, os.kill, (os.getpid(), signal.SIGINT)).start()

    while True:
        try:
            icasweep.run(sweep, output, threads=1, progress=press)
        except KeyboardInterrupt:
            break
        output.unlink()  # a fast machine finished first
        sweep["trials"] *= 2
    assert 0 < (icasweep.load(output).status > 0).mean() < 1
    assert "The same command continues" in capsys.readouterr().err
    icasweep.run(sweep, output, progress=False)
    assert capsys.readouterr().err == ""
    assert result_bits(output) == result_bits(run_sweep(tmp_path, sweep))


@pytest.mark.parametrize("place", ["terminal", "notebook", "log"])
def test_the_bar_is_drawn_only_where_someone_watches(place, tmp_path, monkeypatch):
    class Screen(io.StringIO):
        def isatty(self):
            return place == "terminal"

    monkeypatch.setattr(sys, "stderr", Screen())
    if place == "notebook":
        monkeypatch.setitem(sys.modules, "ipykernel", sys)
    threading.Timer(0.7, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        icasweep.run(ENDLESS, tmp_path / "out.h5")
    assert bool(re.search(r"\r\[ +\] 0% done", sys.stderr.getvalue())) == (place != "log")


@pytest.mark.parametrize("opener", [h5py.File, netCDF4.Dataset, xarray.open_dataset])
def test_a_file_that_this_process_has_open_is_read_and_extended(opener, results, tmp_path):
    output = tmp_path / "out.h5"
    icasweep.run(SWEEP | {"trials": 5}, output)
    with opener(output) as held:
        before = np.array(held["settled_at"][:])
        assert set(icasweep.summary(output).trials) == {5}
        assert icasweep.run(SWEEP | {"trials": 5}, output).sizes["trial"] == 5
        assert icasweep.run(SWEEP, output).sizes["trial"] == 40
        assert np.array_equal(held["settled_at"][:], before)
    assert result_bits(output) == result_bits(results)


def test_a_held_dataset_is_not_changed_by_a_later_run(tmp_path):
    first = icasweep.run(SWEEP | {"trials": 5}, tmp_path / "out.h5")
    second = icasweep.run(SWEEP, tmp_path / "out.h5")
    assert first.final_ici.equals(second.final_ici[:5])
    with pytest.raises(ValueError, match="has changed"):
        icasweep.summary(first)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("sweep", [SWEEP, NAMED, {**SWEEP, "solvers": {"alone": {}}, "grid": {}}])
def test_the_summary_is_the_csv(sweep, tmp_path):
    table = icasweep.summary(icasweep.run(sweep, tmp_path / "out.h5"))
    text = command("summary", tmp_path / "out.h5", "--csv").stdout
    expected = pandas.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
    assert list(table.columns) == list(expected.columns)
    for name, column in table.items():
        if column.dtype.kind in "fi":
            np.testing.assert_array_equal(column, [float(field or "nan") for field in expected[name]], name)
        else:
            words = [str(value).lower() if isinstance(value, bool) else str(value) for value in column]
            assert words == [field.removeprefix("'") for field in expected[name]]
    assert table.cell.dtype == np.int64
    assert table.style.to_latex().count(r"\\") == len(table) + 1


def test_options_choose_the_commands_cells_and_ranking(results):
    table = icasweep.summary(results, where={"step_size": np.array([0.002, 0.008])}, sort="speed_up", top=3)
    options = ["--where", "step_size=0.002,0.008", "--sort", "speed_up", "--top", 3, "--json"]
    expected = json.loads(command("summary", results, *options).stdout)
    assert list(table.cell) == [cell["cell"] for cell in expected["cells"]]
    assert table.attrs["headline"] == expected["findings"][0]
    ranking = icasweep.ranking(results, where="step_size!=0.004")
    for (_, row), entry in zip(ranking.iterrows(), expected["ranking"], strict=True):
        assert (row.solver, row.step_size) == (entry["solver"], entry["parameters"]["step_size"])
        assert row["median"] == entry["median"]


def test_plan_theory_and_replay_are_the_commands(results, tmp_path):
    file = write_sweep(tmp_path / "sweep.json", SWEEP)
    assert icasweep.plan(SWEEP).splitlines()[:6] == command("plan", file).stdout.splitlines()[:6]
    assert icasweep.theory(SWEEP, where={"kick": "rotation"}) == json.loads(
        command("theory", file, "--where", "kick=rotation", "--json").stdout
    )
    command("replay", results, "--cell", 3, "--trial", 7, "-o", tmp_path / "replay.h5")
    replayed = icasweep.replay(results, where={"step_size": 0.004, "kick": "rotation"}, trial=7)
    assert replayed.identical(xarray.load_dataset(tmp_path / "replay.h5"))


@pytest.mark.parametrize(
    "problem",
    [
        {"mixing": MIXING},
        {"mixing": {"random": {"dimension": 5}}, "source_law": "exponential", "source_variance": [1, 2, 3, 1, 0.5]},
        {"mixing": [[1, 0.5, 0], [0, 1, 0.3], [0.2, 0, 1]], "source_variance": [0.5, 1, 2], "snr_db": 15}
        | {"outlier_share": 0.01, "outlier_size": 2, "drift": 1e-4, "jump_at": 1003},
    ],
)
def test_an_outside_infomax_on_the_observations_follows_the_trial(problem, tmp_path):
    fixed = {**problem, "precision": "double", "nonlinearity": "tanh", "batch_size": 7}
    found = icasweep.run({"trials": 4, "iterations": 300, "fixed": fixed}, tmp_path / "out.h5")
    x, a = icasweep.observations(found, trial=3, mixing_at=[0, 2099])
    w = np.eye(len(x))
    for batch in np.split(x, 300, axis=1):
        y = w @ batch
        w = w + 0.001 * (np.eye(len(x)) - np.tanh(y) @ y.T / 7) @ w
    replayed = icasweep.replay(found, trial=3, solver="unperturbed")
    np.testing.assert_allclose(w, replayed.unmixing[0, -1], atol=1e-7)
    shares = (w @ a[1] * np.sqrt(problem.get("source_variance", 1))) ** 2
    ici = np.sum(shares.sum(1) / shares.max(1) - 1)
    assert ici == pytest.approx(float(found.final_ici[3, 0]), rel=1e-5)
    if "drift" not in problem:
        assert np.array_equal(a[0], replayed.mixing) and np.array_equal(a[1], a[0])
    assert np.array_equal(icasweep.observations(found, trial=3, samples=50)[0], x[:, :50])


def test_a_released_file_is_loaded_as_the_commands_read_it(tmp_path):
    path = shutil.copy(ROOT / "tests/end_to_end/data/format_1/drawn.h5", tmp_path)
    found = icasweep.load(path)
    exported = pandas.read_csv(io.StringIO(command("export", path).stdout))
    done = found.status.isin([1, 2, 3]).values
    assert np.array_equal(found.settled_at.values[done], exported.settled_at)
    assert not found.settled_at.equals(xarray.load_dataset(path).settled_at)


def test_a_submitted_job_runs_the_program_beside_the_package(results, tmp_path, monkeypatch):
    sbatch = tmp_path / "sbatch"
    sbatch.write_text('#!/bin/bash\nbash "${@: -1}" >&2 && echo 123\n')
    alone = tmp_path / "alone"
    alone.write_text('#!/bin/bash\nshift 2; exec "$@"\n')
    for tool in (sbatch, alone):
        tool.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    output, options = tmp_path / "job.h5", {"time": "2h", "ntasks": 2, "launcher": "alone", "setup": "true"}
    script = icasweep.submit(SWEEP, output, dry_run=True, **options)
    arguments = ["-o", output, "--time", "2h", "--ntasks", 2, "--launcher", "alone", "--setup", "true", "--dry-run"]
    assert script == command("submit", write_sweep(tmp_path / "sweep.json", SWEEP), *arguments).stdout
    assert PROGRAM in script
    assert icasweep.submit(SWEEP, output, **options) == "123"
    assert result_bits(output) == result_bits(results)
    assert icasweep.submit(SWEEP, output, **options) is None


def test_importing_loads_neither_mpi_nor_the_optional_packages():
    script = """
import sys
import icasweep
assert not {"matplotlib", "mne", "pandas", "sklearn", "xarray"} & set(sys.modules)
assert "libmpi" not in open("/proc/self/maps").read()
"""
    subprocess.run([sys.executable, "-B", "-c", script], check=True)
