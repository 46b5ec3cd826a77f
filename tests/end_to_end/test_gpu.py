"""The runner's side of --device cuda. A device made of loops runs the GPU's per-thread code, so no GPU is needed."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, icasweep, mpirun, result_bits, run_sweep, write_sweep

SWEEP = {
    "trials": 21,
    "iterations": 60,
    "grid": {
        "mixing": [[[1, 1], [-1, 1]], {"random": {"dimension": 3}}, {"random": {"dimension": 9}}],
        "kick": ["additive", "guided"],
    },
}


def run_on_loops(sweep, output, *arguments, launcher=()):
    command = [*launcher, Path(PROGRAM).with_name("loop_gpu_run"), sweep, output, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("launcher", [(), mpirun(2)])
def test_a_sweep_moves_between_cpu_and_gpu_with_the_same_bits(tmp_path, launcher):
    moved = run_sweep(tmp_path, {**SWEEP, "trials": 4}, name="moved")
    result = run_on_loops(write_sweep(tmp_path / "more.json", {**SWEEP, "trials": 17}), moved, launcher=launcher)
    assert result.returncode == 0, result.stderr
    assert "2 cells run on the CPU" in result.stderr
    assert result_bits(run_sweep(tmp_path, SWEEP, name="moved")) == result_bits(run_sweep(tmp_path, SWEEP))


def test_disturbed_problems_run_on_the_cpu(tmp_path):
    problems = {
        "snr_db": [None, 20, None, None],
        "drift": [0, 0, 1e-4, 0],
        "source_law": [*["uniform"] * 3, "exponential"],
    }
    fixed = {"mixing": [[1, 1], [-1, 1]], "initial": {"angle": 30}}
    sweep = {"trials": 5, "iterations": 200, "fixed": fixed, "grid": {"problem": {"zip": problems}}}
    result = run_on_loops(write_sweep(tmp_path / "loops.json", sweep), tmp_path / "loops.h5")
    assert "3 cells run on the CPU" in result.stderr
    assert result_bits(tmp_path / "loops.h5") == result_bits(run_sweep(tmp_path, sweep))


@pytest.mark.parametrize(
    ("variable", "ranks", "cards"),
    [
        ("OMPI_COMM_WORLD_LOCAL_RANK", 3, 2),
        ("MPI_LOCALRANKID", 3, 2),
        ("PALS_LOCAL_RANKID", 3, 2),
        ("SLURM_LOCALID", 3, 2),
        ("UNKNOWN_LOCAL_RANK", 2, 1),
    ],
)
def test_ranks_take_the_cards_in_turn_and_each_card_counts_once(tmp_path, variable, ranks, cards):
    # Under Slurm, the ranks of another launcher inherit the SLURM_LOCALID of its daemon.
    rename = f'exec env -u OMPI_COMM_WORLD_LOCAL_RANK SLURM_LOCALID=0 {variable}=$OMPI_COMM_WORLD_LOCAL_RANK "$@"'
    sweep = {"trials": 192, "iterations": 5, "record": {"ici_trials": 0, "unmixing_trials": 0}}
    path = write_sweep(tmp_path / "sweep.json", {**sweep, "fixed": {"mixing": {"rotation": 30}}})
    result = run_on_loops(path, tmp_path / "out.h5", launcher=[*mpirun(ranks), "sh", "-c", rename, "sh"])
    assert f"on {ranks} MPI ranks with {2 * ranks} threads and {cards} GPU" in result.stderr
    assert f"tiles: {cards}\n" in result.stdout


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.parametrize("file", ["docs/gpu.md", "cmake/Cuda.cmake"])
def test_nvcc_knows_the_architectures_that_are_named(file):
    named = " ".join(re.findall(r"CMAKE_CUDA_ARCHITECTURES[= ](\d[^`)]*)", (ROOT / file).read_text()))
    known = subprocess.check_output(["nvcc", "--list-gpu-arch"], text=True)
    assert named and set(re.findall(r"\d+", named)) <= set(re.findall(r"\d+", known))


def test_a_gpu_that_computes_other_numbers_is_refused(tmp_path):
    result = run_on_loops(write_sweep(tmp_path / "sweep.json", SWEEP), tmp_path / "out.h5", "faulty")
    assert result.returncode == 1
    assert "computes other numbers than the CPU" in result.stderr
    assert os.listdir(tmp_path) == ["sweep.json"]


@pytest.mark.parametrize("launcher", [(), mpirun(2)])
def test_without_a_gpu_nothing_is_written(tmp_path, launcher):
    sweep = write_sweep(tmp_path / "sweep.json", SWEEP)
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    result = icasweep(
        "run", sweep, "-o", tmp_path / "out.h5", "--device", "cuda", expect=2, launcher=launcher, env=hidden
    )
    assert result.stderr.count("--device cpu") == 1
    assert os.listdir(tmp_path) == ["sweep.json"]


@pytest.mark.parametrize(("scheduler", "request_for_gpus"), [("slurm", "--gpus-per-task=1"), ("pbs", ":ngpus=1")])
def test_submit_asks_for_a_gpu_for_each_rank(tmp_path, scheduler, request_for_gpus):
    sweep = write_sweep(tmp_path / "sweep.json", SWEEP)
    arguments = ("submit", sweep, "-o", tmp_path / "out.h5", "-n", 4, "-t", 60, "--dry-run", "--scheduler", scheduler)
    script = icasweep(*arguments, "--device", "cuda").stdout
    assert request_for_gpus in script and "--device cuda" in script
    assert request_for_gpus not in icasweep(*arguments).stdout


@pytest.mark.parametrize(
    ("variables", "requests"),
    [
        ({}, "per task: , all nodes: 7, Open MPI 4: --gpus=5, 5: --gpus=5"),
        ({"SLURM_GPUS_PER_TASK": "a100:2"}, "per task: , all nodes: 14, Open MPI 4: --gpus=12, 5: --gpus=12"),
        # Slurm sets this from 23.11 on.
        (
            {"OMPI_MCA_plm_slurm_args": "--external-launcher"},
            "per task: 1, all nodes: , Open MPI 4: --external-launcher, 5:",
        ),
    ],
)
def test_the_daemons_of_mpirun_ask_slurm_for_all_the_gpus_of_their_nodes(tmp_path, variables, requests):
    launcher = (
        "echo per task: $SLURM_GPUS_PER_TASK, all nodes: $SLURM_GPUS, "
        "Open MPI 4: $OMPI_MCA_plm_slurm_args, 5: $PRTE_MCA_plm_slurm_args"
    )
    arguments = ("submit", write_sweep(tmp_path / "sweep.json", SWEEP), "-o", tmp_path / "out.h5", "-n", 7, "-t", 60)
    script = icasweep(*arguments, "--device", "cuda", "--dry-run", "--launcher", f"sh -c '{launcher}'").stdout
    job = {"PATH": os.environ["PATH"], "SLURM_NTASKS": "7", "SLURM_GPUS_PER_TASK": "1", "SLURM_GPUS_ON_NODE": "2"}
    assert subprocess.check_output(["bash", "-c", script], env={**job, **variables}, text=True).strip() == requests


def test_each_of_many_families_gets_a_tile_as_large_as_its_trials(tmp_path):
    # The writer alone would take 2^20 results at a time, which is two thirds of these trials.
    grid = {"source_kurtosis": [-1.2, -2, 0], "threshold": {"linspace": [0.01, 0.02, 128]}}
    sweep = {"trials": 2048, "iterations": 1, "record": "none", "fixed": {"mixing": {"rotation": 30}}, "grid": grid}
    result = run_on_loops(write_sweep(tmp_path / "sweep.json", sweep), tmp_path / "out.h5")
    assert "tiles: 3\n" in result.stdout
