"""Sweeps on recordings: `sources` and `observations`."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import h5py
import jsonschema
import numpy as np
import pytest
import xarray as xr
from harness import PROGRAM, icasweep, mpirun, result_bits, run_sweep, write_sweep
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

MIXING = np.array([[1, 0.5, 0.2], [0.4, 1, 0.3], [0.1, 0.6, 1], [1.4, 1.5, 0.5]])  # of rank 3
SOURCES = np.random.default_rng(1).laplace(size=(3, 6000))
HELD_OUT_VARIABLES = ("status", "first_hit", "settled_at", "final_contrast", "final_gradient_norm", "final_unmixing")
OBSERVED = {
    "observations": {"file": "mixed.csv", "channels": ["a", "2-4"]},
    "trials": 10,
    "iterations": 600,
    "fixed": {"kick": "guided", "batch_size": 64, "step_decay": {"name": "slow", "value": "1/(1+n/500)"}},
    "grid": {"step_size": [0.0001, 0.05, 50], "nonlinearity": ["tanh", "extended"]},
}
MIXED = {
    "sources": [{"file": "sources.csv", "channels": [3, "a"]}, "short.csv"],
    "trials": 9,
    "iterations": 1000,
    "fixed": {"mixing": MIXING[:3].tolist(), "step_size": 0.02, "batch_size": 64, "kick": "guided"},
}


def save(path, channels):
    np.savetxt(path, channels.T, delimiter=",", header=",".join("abcd"[: len(channels)]), comments="")


def write_recordings(folder):
    save(folder / "mixed.csv", MIXING @ SOURCES + 5)
    save(folder / "sources.csv", SOURCES * [[1e-6], [1], [300]] + 2)
    save(folder / "short.csv", SOURCES[1:2, :5000])
    return folder


@pytest.fixture
def folder(tmp_path):
    return write_recordings(tmp_path)


@pytest.fixture(scope="module")
def observed(tmp_path_factory):
    return run_sweep(write_recordings(tmp_path_factory.mktemp("it's observed")), OBSERVED)


def bits(path):
    return result_bits(path, ("status",))


def submit(folder, sweep):
    (folder / "sbatch").write_text("#!/bin/sh\necho 7\n")
    (folder / "sbatch").chmod(0o755)
    command = ["submit", write_sweep(folder / "sweep.json", sweep), "-o", folder / "out.h5"]
    icasweep(*command, "--ntasks", 2, "--time", 10, env={**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"})


def prepared_samples(folder, sweep):
    """The samples that the solver sees, as `submit` freezes them, and how many are held out."""
    submit(folder, sweep)
    with h5py.File(next(folder.glob("out.h5.job/samples-*.h5"))) as file:
        return file["samples"][()].astype(float), np.asarray(file["samples"].attrs["held_out"]).item()


def summary(path):
    return json.loads(icasweep("summary", path, "--json").stdout)


def test_sources_are_standardised_cut_and_separated(folder):
    with xr.open_dataset(run_sweep(folder, MIXED)) as results:
        chosen = SOURCES[[2, 0, 1], :5000].T
        np.testing.assert_allclose(
            prepared_samples(folder, MIXED)[0], (chosen - chosen.mean(0)) / chosen.std(0), atol=1e-6
        )
        assert (results.status == 1).all()
        transfer = results.unmixing.values[0, 0, -1] @ MIXING[:3]
        ici = (transfer**2 / (transfer**2).max(1, keepdims=True)).sum() - 3
        assert results.final_ici.values[0, 0] == pytest.approx(ici, rel=1e-4)
        assert "source_kurtosis" not in results.attrs


def test_observations_are_whitened_and_each_is_kept_once(folder):
    white, _ = prepared_samples(folder, OBSERVED)
    np.testing.assert_allclose(white.T @ white / len(white), np.eye(3), atol=1e-6)
    # A sample's distance from the mean is the same under every whitening.
    centred = SOURCES - SOURCES.mean(1, keepdims=True)
    distances = (centred * np.linalg.solve(centred @ centred.T / 6000, centred)).sum(0)
    np.testing.assert_allclose(np.sort((white**2).sum(1)), np.sort(distances), rtol=1e-5)


def test_observations_have_held_out_measures_and_no_others(folder, observed):
    samples, count = prepared_samples(folder, OBSERVED)
    with xr.open_dataset(observed) as results:
        assert {*HELD_OUT_VARIABLES, "contrast", "gradient_norm"} <= set(results)
        assert not {"final_ici", "final_amari", "ici"} & set(results)
        held_out = samples[-count:]
        cell = results.sel(step_size=0.05, nonlinearity="tanh", solver="unperturbed")
        for trial, unmixing in enumerate(cell.final_unmixing.values.astype(float)):
            likelihood = np.linalg.slogdet(unmixing)[1] - np.log(np.pi * np.cosh(held_out @ unmixing.T)).sum(1).mean()
            assert cell.final_contrast[trial] == pytest.approx(likelihood, abs=1e-6)
        assert (cell.status == 1).all()
        assert (cell.first_hit == cell.checkpoint.values[(cell.gradient_norm.values < 2).argmax(1)]).all()
        assert (results.status.sel(step_size=0.0001, solver="unperturbed") == 2).all()
        diverged = results.sel(step_size=50, nonlinearity="extended", solver="unperturbed")
        assert (diverged.final_contrast == -np.inf).all() and (diverged.final_gradient_norm == np.inf).all()


def test_agreement_is_that_of_scipy_s_clusters(observed):
    with h5py.File(observed) as file:
        finals = file["final_unmixing"][()].reshape(10, 2, 6, 3, 3)
        contrasts = file["final_contrast"][()].reshape(10, 2, 6)
    cells = summary(observed)["cells"]
    for cell in range(4):
        rows = finals[:, 0, cell].reshape(-1, 3).astype(float)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        similarity = abs(rows @ rows.T)
        labels = fcluster(linkage(squareform(1 - similarity, checks=False), "average"), 3, "maxclust")
        quality = [
            similarity[inside][:, inside][~np.eye(inside.sum(), dtype=bool)].mean()
            - similarity[inside][:, ~inside].mean()
            for inside in (labels == label for label in (1, 2, 3))
        ]
        found = cells[cell]["unperturbed"]
        assert found["cluster_quality"] == pytest.approx(sorted(quality, reverse=True), abs=1e-5)
        assert found["agreement"] == pytest.approx(np.mean(quality), abs=1e-5)
        assert found["median_final_contrast"] == pytest.approx(np.median(contrasts[:, 0, cell]), rel=1e-6)
    assert cells[0]["unperturbed"]["agreement"] < 0.6 < 0.9 < cells[2]["unperturbed"]["agreement"]
    assert cells[5]["unperturbed"]["agreement"] is None


def test_trials_that_settle_apart_are_pointed_out(folder, observed):
    lax = run_sweep(folder, {**OBSERVED, "threshold": 100})
    assert any("find different components" in caution for caution in summary(lax)["cautions"])
    # Those settle at once, and are passed over.
    assert summary(lax)["cells"][0]["unperturbed"]["median_settled_at"] == 0
    assert all(
        summary(lax)["cells"][rank["cell"]][rank["solver"]]["agreement"] > 0.65 for rank in summary(lax)["ranking"]
    )
    assert not any("find different components" in caution for caution in summary(observed)["cautions"])


def test_a_solver_whose_trials_always_settle_apart_is_not_ranked_and_is_told_why(folder):
    lax = run_sweep(folder, {**OBSERVED, "threshold": 100, "grid": {"step_size": [1e-7, 2e-7]}}, name="apart")
    assert "not ranked, since in every cell most trials settle but find different" in icasweep("summary", lax).stdout


def test_the_printed_commands_separate_with_the_best_cell(observed, tmp_path):
    found = summary(observed)
    best = found["cells"][found["best"]["cell"]]
    contrast = "median_final_rescaled_contrast"
    contrasts = [cell[name][contrast] for cell in found["cells"] for name in ("unperturbed", "perturbed")]
    assert best[found["best"]["solver"]][contrast] == max(filter(None, contrasts))
    commands = re.findall(r"^  (icasweep .*)", icasweep("summary", observed).stdout, re.MULTILINE)
    assert commands == found["best"]["commands"]
    environment = {**os.environ, "PATH": f"{Path(PROGRAM).parent}:{os.environ['PATH']}"}
    subprocess.run(["sh", "-ec", "\n".join(commands)], cwd=tmp_path, env=environment, check=True)
    with h5py.File(tmp_path / "mixed-separated.h5") as file:
        assert (abs(np.corrcoef(file["sources"][()], SOURCES)[:3, 3:]).max(1) > 0.99).all()
        used = json.loads(file.attrs["parameters"])
    assert {name: used[name] for name in best["parameters"]} == best["parameters"]
    assert used["batch_size"] == 64 and "500" in used["step_decay"]


@pytest.mark.parametrize("sweep", [MIXED, OBSERVED])
def test_the_results_file_is_enough(folder, tmp_path_factory, sweep):
    results = shutil.move(run_sweep(folder, sweep), tmp_path_factory.mktemp("elsewhere"))
    shutil.rmtree(folder)
    icasweep("status", results)
    assert "does not apply to recordings" in icasweep("summary", results, "--full").stdout
    icasweep("report", results, "-o", f"{results}.html")
    held_out = "final_contrast,final_gradient_norm,final_rescaled_contrast,work_to_settle"
    measures = held_out if sweep is OBSERVED else "final_ici,final_amari,work_to_settle,mean_ici,final_missed"
    assert icasweep("export", results).stdout.splitlines()[0].endswith(measures)
    assert ".csv" in icasweep("replay", results, "--cell", 0, expect=2).stderr


@pytest.mark.parametrize("sweep", [MIXED, OBSERVED])
def test_results_hold_no_samples_and_replay_reads_them_again(folder, sweep):
    results = run_sweep(folder, sweep)
    samples, _ = prepared_samples(folder, sweep)
    assert samples[100].astype("f4").tobytes() not in results.read_bytes()
    replayed = icasweep("replay", results, "--cell", 0, "--trial", 8)
    assert replayed.stdout.startswith(
        "solver,iteration," + ("contrast,gradient_norm" if sweep is OBSERVED else "ici,amari")
    )
    assert replayed.stderr.count("bit for bit") == 2
    icasweep("replay", results, "--cell", 0, "-o", f"{results}.trace.h5")
    save(folder / "mixed.csv", MIXING @ SOURCES[:, ::-1])
    save(folder / "short.csv", SOURCES[:1, :5000])
    assert "not the samples" in icasweep("replay", results, "--cell", 0, expect=2).stderr


def test_ranks_give_the_bits_of_threads(folder, observed):
    sweep = write_sweep(folder / "sweep.json", OBSERVED)
    icasweep("run", sweep, "-o", folder / "out.h5", launcher=mpirun(3))
    assert bits(folder / "out.h5") == bits(observed)


def test_extension_keeps_the_bits_and_refuses_other_data(folder, observed):
    output = run_sweep(folder, {**OBSERVED, "trials": 3, "grid": {**OBSERVED["grid"], "step_size": [0.05]}})
    (folder / "mixed.csv").rename(folder / "renamed.csv")
    renamed = {**OBSERVED, "observations": "renamed.csv"}
    run_sweep(folder, renamed)
    assert bits(output) == bits(observed)
    before = output.read_bytes()
    save(folder / "renamed.csv", MIXING @ SOURCES[:, ::-1])
    assert "the data differ" in icasweep("run", folder / "sweep.json", "-o", output, expect=2).stderr
    assert output.read_bytes() == before


def test_submit_freezes_the_samples(folder, observed):
    (folder / "mixed.csv").chmod(0o600)
    submit(folder, OBSERVED)
    assert next(folder.glob("out.h5.job/samples-*")).stat().st_mode & 0o077 == 0
    save(folder / "mixed.csv", MIXING @ SOURCES[:, ::-1])
    (frozen,) = folder.glob("out.h5.job/sweep-*.json")
    icasweep("run", frozen, "-o", folder / "out.h5")
    assert bits(folder / "out.h5") == bits(observed)
    assert "bit for bit" in icasweep("replay", folder / "out.h5", "--cell", 0).stderr
    alone = shutil.copy(frozen, folder)
    assert "not the samples" in icasweep("run", alone, "-o", folder / "other.h5", expect=2).stderr


def test_plan_describes_the_data_and_theory_declines(folder):
    sweep = write_sweep(folder / "sweep.json", OBSERVED)
    plan = icasweep("plan", sweep).stdout
    assert "6,000 of 3 whitened components" in plan and "uniform\n" not in plan.split("Data")[1]
    assert "only 1,152 samples can be held out" in plan
    assert "does not apply" in icasweep("theory", sweep, expect=2).stderr


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({**MIXED, "observations": "mixed.csv"}, "both given"),
        ({**OBSERVED, "fixed": {"mixing": [[1, 0], [0, 1]]}}, "fixed.mixing is given, but observations"),
        ({**OBSERVED, "grid": {"source_variance": [1, 2]}}, "grid.source_variance is given"),
        ({**MIXED, "grid": {"source_kurtosis": [1, 2]}}, "have their own kurtosis"),
        ({**MIXED, "sources": "mixed.csv"}, "suits 3 sources, but sources has 4"),
        ({**OBSERVED, "fixed": {"initial": [[1, 0], [0, 1]]}}, "but observations has 3"),
        ({**MIXED, "sources": "short.csv"}, "it gives 1 signal"),
        ({**MIXED, "sources": "flat.csv"}, "channel b is constant"),
        ({**MIXED, "sources": ["sources.csv", 3]}, "sources[1] is 3"),
        ({**MIXED, "record": {"final_unmixing_trials": 2}}, "only a sweep on observations"),
        ({"observations": "absent.csv"}, "absent.csv"),
        ({"observations": "flat.csv"}, "at least 640"),
        ({"observations": ["mixed.csv"]}, "use one file's name"),
        ({"observations": {"file": "mixed.csv", "components": 4}}, "its rank is 3"),
        ({"observations": {"file": "mixed.csv", "chanels": [1]}}, 'did you mean "channels"'),
        ({"fixed": {"observations": "mixed.csv"}}, "move it to the top level"),
    ],
)
def test_faults_are_named(folder, sweep, message):
    save(folder / "flat.csv", SOURCES[:, :100] * [[1], [0], [1]])
    result = icasweep("run", write_sweep(folder / "sweep.json", sweep), "-o", folder / "out.h5", expect=2)
    assert message in result.stderr
    assert not (folder / "out.h5").exists()


def test_the_schema_accepts_these_sweeps(observed):
    with xr.open_dataset(observed) as results:
        resolved = json.loads(results.attrs["sweep"])
    validator = jsonschema.Draft7Validator(json.loads(icasweep("schema").stdout))
    for sweep in [MIXED, OBSERVED, resolved]:
        validator.validate(sweep)
    assert not validator.is_valid({"observations": {"channels": [1]}})


def test_record_none_keeps_no_trace_on_observations(folder):
    results = run_sweep(folder, {**OBSERVED, "trials": 2, "record": "none"})
    with h5py.File(results) as file:
        assert not {"final_unmixing", "unmixing", "contrast"} & set(file)
    assert summary(results)["best"]["commands"]
    icasweep("report", results)
