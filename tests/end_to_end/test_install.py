"""Installs the build that holds the program, and uses the result as an outsider would."""

import json
import os
import re
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import PROGRAM, ROOT, SWEEPS, icasweep, run_sweep

BUILD = Path(PROGRAM).parents[1]
CONSUMER = ROOT / "tests/end_to_end/consumer"


def output_of(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def cached(name):
    entry = re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return entry[1] if entry else ""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    output_of(cached("CMAKE_COMMAND"), "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_installed_program_runs_an_installed_sweep(prefix, tmp_path):
    shared = prefix / "share/icasweep"
    assert {path.name for path in (shared / "sweeps").iterdir()} == {path.name for path in SWEEPS.iterdir()}
    assert json.loads((shared / "sweep.schema.json").read_text()) == json.loads(icasweep("schema").stdout)
    sweep = shared / "sweeps/quick.json"
    output_of(prefix / "bin/icasweep", "run", sweep, "-o", "out.h5", "--set", "trials=2", cwd=tmp_path)
    with h5py.File(tmp_path / "out.h5") as results:
        assert results["status"][()].all()


def test_small_project_links_the_solver_and_gets_the_programs_bits(prefix, tmp_path):
    cmake = cached("CMAKE_COMMAND")
    flags = "-fsanitize=address,undefined" if cached("ICASWEEP_SANITIZE") == "ON" else ""
    tools = {"CXX": cached("CMAKE_CXX_COMPILER"), "CXXFLAGS": flags, "CMAKE_GENERATOR": cached("CMAKE_GENERATOR")}
    search = f"-DCMAKE_PREFIX_PATH={prefix};{cached('CMAKE_PREFIX_PATH')}"
    output_of(cmake, "-S", CONSUMER, "-B", tmp_path, search, env=os.environ | tools)
    output_of(cmake, "--build", tmp_path)
    printed = [float(word) for word in output_of(tmp_path / "consumer").split()]

    sweep = {"trials": 1, "fixed": {"mixing": [[1, 1], [-1, 1]], "kick_size": 0.3}}
    with h5py.File(run_sweep(tmp_path, sweep)) as results:
        assert printed == [results["settled_at"][0, 1], results["final_ici"][0, 1]]

    transfer = np.sort(np.abs(np.loadtxt(output_of(tmp_path / "separate").splitlines())))
    assert (transfer[:, 0] < 0.05 * transfer[:, 1]).all()
