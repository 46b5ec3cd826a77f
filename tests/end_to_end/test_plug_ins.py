"""A user's own algorithm, compiled by the real compiler. Each new text takes seconds to compile, so they are few."""

import os
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from analysis_harness import csv_rows, summary_cells
from harness import PROGRAM, ROOT, icasweep, mpirun, result_bits, run_sweep, write_sweep
from manual import follow
from sklearn.decomposition import FastICA
from test_submit import Cluster, ending_of

MIXING = np.array([[1, 0.6, 0.1], [-0.4, 0.9, 0.3], [0.2, -0.5, 1.1]])
LAPLACE = {"mixing": MIXING.tolist(), "source_kurtosis": 3, "nonlinearity": "tanh"}
# It shows what a step sees, by leaving it in W.
PROBE = """#include <cstdlib>
struct Probe : Algorithm {
  static constexpr std::array constants{AlgorithmConstant{"show", "What to show.", 0, 0, 4}};
  static constexpr int normal_matrices = 1;
  static constexpr int state_matrices = 1;
  static constexpr int state_numbers = 1;
  static void step(auto& s) {
    if (s.iteration == 2000 && std::getenv("PROBE_CRASHES") != nullptr) *static_cast<volatile int*>(nullptr) = 1;
    const auto [show] = s.constants();
    const auto [sum] = s.state();
    const auto [count] = s.numbers();
    const auto x = s.mean(s.batch());
    sum += x;
    count += 1;
    const auto restarted = where(count > 5, s.identity, s.unmixing - 9 * s.identity);
    const auto others = where(show < 3, sum / count, restarted);
    s.unmixing = 10 * s.identity + where(show < 1, x, where(show < 2, s.normal(), others));
  }
};
using PlugIn = Probe;
"""
PROBED = {"trials": 6, "iterations": 50, "solvers": {"probe": {"algorithm": {"file": "probe.hpp"}}}, "fixed": LAPLACE}


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "probe.hpp").write_text(PROBE)
    return tmp_path


def without_compiler(folder):
    return {**os.environ, "CXX": "no-compiler", "XDG_CACHE_HOME": str(folder / "empty")}


def shown(folder, show, updates, **fixed):
    """What the probe shows after each update, as (trial, cell, update, row, column)."""
    fixed = {**LAPLACE, "batch_size": 1, "precision": "double", **fixed}
    sweep = {**PROBED, "iterations": updates, "fixed": fixed, "grid": {"show": show}, "record": "all"}
    results = run_sweep(folder, sweep, name=f"probe{len(list(folder.iterdir()))}")
    with h5py.File(results) as file:
        return file["unmixing"][:, 0, :, 1:] - 10 * np.eye(3)


def test_the_page_leads_to_a_verdict_with_an_installed_program(tmp_path):
    subprocess.run(["cmake", "--install", Path(PROGRAM).parents[1], "--prefix", tmp_path / "usr"], check=True)
    environment = {**os.environ, "PATH": f"{tmp_path}/usr/bin:{os.environ['PATH']}"}
    follow(ROOT / "docs/own-algorithm.md", tmp_path, environment)
    assert [cell["verdict"] for cell in summary_cells(tmp_path / "mine.h5")] == ["no effect", "helps"]


def test_the_starter_follows_infomax(tmp_path):
    icasweep("init", "--algorithm", "mine.hpp", cwd=tmp_path)
    solvers = {"infomax": {"kicks": True}, "mine": {"algorithm": {"file": "mine.hpp"}, "kicks": True}}
    grid = {
        "precision": ["double", "mixed"],
        "mixing": [{"random": {"dimension": d, "condition": 3}} for d in (4, 7, 27)],
        "nonlinearity": ["cubic", "tanh", "extended"],
        "whiteness": [False, True],
    }
    sweep = {"trials": 3, "iterations": 200, "solvers": solvers, "fixed": {"kick_size": 0.02}, "grid": grid}
    with h5py.File(run_sweep(tmp_path, sweep)) as file:
        ici = file["final_ici"][()]
    assert np.isfinite(ici).all()
    np.testing.assert_allclose(ici[:, 1, 0], ici[:, 0, 0], rtol=1e-9)
    np.testing.assert_allclose(ici[:, 1, 1], ici[:, 0, 0], rtol=1e-3)


def test_a_step_gets_observations_state_and_paired_noise(folder):
    x, noise, same_noise, mean, restarted = shown(folder, [0, 1, 1.5, 2, 3], 1500).swapaxes(0, 1)
    x, mean = (np.diagonal(value, axis1=2, axis2=3) for value in (x, mean))
    np.testing.assert_allclose(np.cov(x.reshape(-1, 3).T), MIXING @ MIXING.T, atol=0.1)
    np.testing.assert_allclose(mean, x.cumsum(1) / np.arange(1, 1501)[:, None], atol=1e-5)
    np.testing.assert_allclose(restarted[0, :7, 0, 0], [-8, -7, -6, -5, -4, 1, 1], atol=1e-5)
    assert (noise == same_noise).all() and (noise[0] != noise[1]).mean() > 0.99
    np.testing.assert_allclose(np.cov(noise.reshape(-1, 9).T), np.eye(9), atol=0.06)
    assert (noise**4).mean() == pytest.approx(3, abs=0.15)


def test_the_operations_are_numpys(tmp_path):
    a = np.array([[1, -2, 0.5], [0, -0.3, 3], [2, 1, -1]])
    left, _, right = np.linalg.svd(a)
    cases = {
        "pow(a, 3) + pow(a, 2) + pow(a - 4, -1) + pow(abs(a), 0.7)": a**3 + a**2 + 1 / (a - 4) + abs(a) ** 0.7,
        "inverse(a) * transposed(a)": np.linalg.inv(a) @ a.T,
        "orthonormalised(a)": left @ right,
        "exp(a) + log(1 + abs(a)) + tanh(a)": np.exp(a) + np.log(1 + abs(a)) + np.tanh(a),
        "where(a < 0, min(a, -1), max(a, 1))": np.where(a < 0, np.minimum(a, -1), np.maximum(a, 1)),
        "only_row(a, 1) + entry(a, 0, 1) * diagonal(a)": a * [[0], [1], [0]] + a[0, 1] * np.diag(np.diag(a)),
        "total(a) * a + trace(a) + norm(a)": a.sum() * a + np.trace(a) + np.linalg.norm(a),
        "old_kept + old_count * kept + other": a + 2 * 3 * a + 3 * a,
    }
    steps = "".join(f"if (s.iteration == {n}) s.unmixing = {text};\n" for n, text in enumerate(cases, 1))
    (tmp_path / "ops.hpp").write_text(f"""struct PlugIn : Algorithm {{
      static constexpr int state_matrices = 3, state_numbers = 1;
      static void step(auto& s) {{
        const auto [a, kept, other] = s.state();
        const auto [count] = s.numbers();
        if (s.iteration == 1) a = s.unmixing;
        kept = a, count = 2;
        const auto old_kept = copy(kept);
        const auto old_count = copy(count);
        kept = 3 * a, count = 5, other = kept;
        {steps}
      }}
    }};""")
    fixed = {"mixing": np.eye(3).tolist(), "initial": a.tolist()}
    sweep = {"trials": 1, "iterations": len(cases), "solvers": {"it": {"algorithm": {"file": "ops.hpp"}}}}
    sweep |= {"fixed": fixed, "grid": {"precision": ["mixed", "double"]}, "record": "all"}
    with h5py.File(run_sweep(tmp_path, sweep)) as file:
        for found in file["unmixing"][0, 0, :, 1:]:
            np.testing.assert_allclose(found, list(cases.values()), atol=1e-4)


def by_fastica(x):
    return FastICA(whiten="unit-variance", tol=1e-12, random_state=0).fit(x).components_


def by_picard(x):
    whitener, rotation, _ = pytest.importorskip("picard").picard(x.T, ortho=False, extended=False, random_state=0)
    return rotation @ whitener


@pytest.mark.parametrize(
    "solver, peer",
    [
        ({"algorithm": "fastica", "fastica_tolerance": 1e-12}, by_fastica),
        ({"algorithm": "picard", "whiteness": True}, by_fastica),
        ({"algorithm": "picard"}, by_picard),
    ],
)
def test_a_batch_method_agrees_with_its_peer_on_the_same_samples(folder, solver, peer):
    samples = np.diagonal(shown(folder, [0], 1500)[:, 0], axis1=2, axis2=3)
    with h5py.File(
        run_sweep(folder, {**PROBED, "iterations": 150, "solvers": {"it": solver}, "record": "all"})
    ) as file:
        ours = file["unmixing"][:, 0, -1]
    for unmixing, x in zip(ours, samples, strict=True):
        relation = np.sort(np.abs(unmixing @ np.linalg.inv(peer(x))))
        np.testing.assert_allclose(relation, [[0, 0, 1]] * 3, atol=2e-5)


def test_a_constant_is_a_parameter_with_bounds(folder):
    rows = csv_rows("export", run_sweep(folder, PROBED, "--set", "show=[0,3]"))
    assert {row["show"] for row in rows} == {"0", "3"}
    said = icasweep("run", "sweep.json", "-o", "no.h5", "--set", "show=5", cwd=folder, expect=2).stderr
    assert "show" in said and "0 to 4" in said


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("count += 1;", "cont += 1;", "probe.hpp:14:"),
        ("sum += x;", "sum += s.batch();", "probe.hpp:13:"),
        ("sum += x;", "sum += s.mixing_;", "probe.hpp:13:"),
        ("sum += x;", "const auto old = sum;", "this name would follow the state"),
        ("sum += x;", "const auto old = count;", "write copy("),
        ("sum += x;", "const auto old = s.unmixing;", "write copy("),
        ("using PlugIn = Probe;", "", "using PlugIn ="),
        ('"show"', '"step_size"', "give it a name of its own"),
    ],
)
def test_a_faulty_plug_in_is_refused_at_its_line(folder, old, new, message):
    (folder / "probe.hpp").write_text(PROBE.replace(old, new))
    write_sweep(folder / "sweep.json", PROBED)
    assert message in icasweep("run", "sweep.json", "-o", "out.h5", cwd=folder, expect=2).stderr
    assert {path.name for path in folder.iterdir()} == {"probe.hpp", "sweep.json"}


def test_only_the_first_use_needs_a_compiler(folder):
    first = run_sweep(folder, PROBED)
    again = run_sweep(folder, PROBED, name="again", env={**os.environ, "CXX": "no-compiler"})
    assert result_bits(again) == result_bits(first)
    failed = icasweep("run", "sweep.json", "-o", "no.h5", cwd=folder, env=without_compiler(folder), expect=2)
    assert "needs a C++23 compiler" in failed.stderr


def test_workers_need_neither_the_file_nor_a_compiler(folder):
    sweep = {**PROBED, "trials": 2000, "iterations": 1000}
    alone = run_sweep(folder, sweep, env={**os.environ, "ICASWEEP_INSTRUCTION_SET": "AVX2"} if has_avx2() else None)
    (folder / "elsewhere").mkdir()
    command = [PROGRAM, "run", "sweep.json", "-o", "mpi.h5"]
    bare = ["-n", "2", "-wdir", folder / "elsewhere", "env", "CXX=no-compiler", f"XDG_CACHE_HOME={folder}/empty"]
    subprocess.run([*mpirun(1), *command, ":", *bare, *command], cwd=folder, check=True, timeout=300)
    assert result_bits(folder / "mpi.h5") == result_bits(alone)


def has_avx2():
    return " avx2 " in Path("/proc/cpuinfo").read_text()


def test_submit_freezes_it(folder):
    cluster = Cluster(folder)
    shutil.copy(folder / "probe.hpp", cluster.folder)
    cluster.submit(PROBED, "--launcher", "alone")
    (cluster.folder / "probe.hpp").write_text("edited since")
    code, log = ending_of(cluster.start_job(CXX="no-compiler", XDG_CACHE_HOME=str(folder / "empty")))
    assert code == 0, log
    assert result_bits(cluster.output) == result_bits(run_sweep(folder, PROBED))


def test_code_in_a_results_file_is_never_compiled(folder):
    results = run_sweep(folder, PROBED)
    with h5py.File(results) as file:
        assert "PROBE_CRASHES" in str(file.attrs["sweep"])
    watched = {**without_compiler(folder), "CXX": f"touch {folder}/compiled; c++"}
    for command in ("summary", "export", "status", "report"):
        icasweep(command, results, env=watched)
    assert "--algorithm" in icasweep("replay", results, env=watched, expect=2).stderr
    (folder / "other.hpp").write_text(PROBE + "// edited")
    icasweep("replay", results, "--algorithm", folder / "other.hpp", env=watched, expect=2)
    assert not (folder / "compiled").exists()
    assert "bit for bit" in icasweep("replay", results, "--algorithm", folder / "probe.hpp").stderr


def test_an_edited_plug_in_does_not_continue_the_old_results(folder):
    results = run_sweep(folder, PROBED)
    before = results.read_bytes()
    (folder / "probe.hpp").write_text(PROBE.replace("10 *", "11 *"))
    icasweep("run", "sweep.json", "-o", results, "--set", "trials=9", cwd=folder, expect=2)
    assert results.read_bytes() == before


def test_a_crash_names_the_plug_in_and_the_run_can_go_on(folder):
    sweep = {**PROBED, "iterations": 2500}
    whole = run_sweep(folder, sweep)
    command = ("run", "sweep.json", "-o", "out.h5")
    said = icasweep(*command, cwd=folder, env={**os.environ, "PROBE_CRASHES": "1"}, expect=1).stderr
    assert "probe.hpp crashed" in said
    assert icasweep("status", folder / "out.h5", "--count").stdout == "0\n"
    icasweep(*command, cwd=folder)
    assert result_bits(folder / "out.h5") == result_bits(whole)
