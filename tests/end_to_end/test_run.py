"""`icasweep run` without a launcher: threads, stops, resumes and messages."""

import os
import pty
import re
import signal
import time

import numpy as np
import pytest
from harness import PROGRAM, icasweep, result_bits, run_sweep, write_sweep
from live_runs import ENDLESS, MIXING, LiveRun, assert_committed_intact, committed, read_arrays

VARIED = {
    "trials": 21,
    "iterations": 400,
    "grid": {
        "kick_size": [0, 0.1, 1],
        "batch_size": [1, 10],
        "step_size": [0.01, 0.03, 2],
        "mixing": [MIXING, {"random": {"dimension": 3, "condition": 3}}],
    },
}


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    return run_sweep(tmp_path_factory.mktemp("varied"), VARIED, "--threads", 1)


@pytest.mark.parametrize("threads", [2, 7])
def test_any_number_of_threads_gives_the_same_bits(tmp_path, varied, threads):
    assert result_bits(run_sweep(tmp_path, VARIED, "--threads", threads)) == result_bits(varied)


def test_a_reversed_axis_gives_the_same_bits(tmp_path, varied):
    turned = read_arrays(run_sweep(tmp_path, VARIED, "--set", "kick_size=[1, 0.1, 0]"))
    for name, values in read_arrays(varied).items():
        assert turned[name][:, :, ::-1].tobytes() == values.tobytes(), name


def test_with_kicks_of_size_zero_the_solvers_agree(varied):
    for name, values in read_arrays(varied).items():
        assert values[:, 0, 0].tobytes() == values[:, 1, 0].tobytes(), name
        assert values[:, 0, 2].tobytes() != values[:, 1, 2].tobytes(), name


def test_a_finished_sweep_is_left_alone_diverged_trials_included(varied):
    assert (read_arrays(varied)["status"] == 3).any()
    before = varied.read_bytes()
    result = icasweep("run", varied.with_suffix(".json"), "-o", varied, "--time-limit", "1e-9")
    assert "nothing to compute" in result.stderr
    assert "Of 36 cells" in result.stdout
    assert varied.read_bytes() == before


def test_a_run_ends_with_a_summary_on_standard_output(tmp_path):
    result = icasweep("run", write_sweep(tmp_path / "s.json", VARIED), "-o", tmp_path / "s.h5", "--threads", 3)
    assert "Running 36 cells × 21 trials on 3 threads" in result.stderr
    assert "Of 36 cells" in result.stdout


def test_alone_it_uses_the_cores_it_may_and_never_starts_mpi(tmp_path):
    # MPI_Init would fail on this setting. The Slurm variables are those of a batch script.
    environment = {**os.environ, "OMPI_MCA_pml": "none_such", "SLURM_PROCID": "0", "SLURM_NTASKS": "4"}
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    sweep = write_sweep(tmp_path / "s.json", VARIED)
    assert "on 1 thread." in icasweep("run", sweep, "-o", tmp_path / "s.h5", launcher=one_core, env=environment).stderr


@pytest.mark.parametrize("grant", ["SLURM_CPUS_ON_NODE", "NCPUS", "PBS_NUM_PPN", "LSB_DJOB_NUMPROC", "NSLOTS"])
def test_alone_it_keeps_to_the_cores_that_a_scheduler_gave(tmp_path, grant):
    sweep = write_sweep(tmp_path / "s.json", VARIED)
    assert "on 1 thread." in icasweep("run", sweep, "-o", tmp_path / "s.h5", env={**os.environ, grant: "1"}).stderr


@pytest.mark.parametrize("stop", [signal.SIGUSR1, signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_stops_a_run_inside_a_long_tile(tmp_path, stop):
    def restore_hangup():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    with LiveRun(write_sweep(tmp_path / "s.json", ENDLESS), tmp_path / "s.h5", preexec_fn=restore_hangup) as run:
        run.wait_for_work()
        time.sleep(0.05)
        run.process.send_signal(stop)
        assert run.finish() == 75
    assert "The same command continues" in run.text()
    assert not committed(run.output).any()


def test_the_end_of_a_slurm_job_stops_a_run(tmp_path):
    environment = {**os.environ, "SLURM_JOB_END_TIME": str(int(time.time()) + 3)}
    sweep = write_sweep(tmp_path / "s.json", ENDLESS)
    result = icasweep("run", sweep, "-o", tmp_path / "s.h5", "--threads", 1, expect=75, env=environment)
    assert "Slurm" in result.stderr


def test_a_stopped_run_has_trials_in_every_cell_and_they_are_right(tmp_path):
    sweep = {**VARIED, "trials": 20_000, "iterations": 20_000, "record": {"ici_trials": 2, "unmixing_trials": 1}}
    path = write_sweep(tmp_path / "long.json", sweep)
    output = tmp_path / "long.h5"
    limit = 0.3
    while not output.exists():  # a busy machine may need longer to lay the file out
        icasweep("run", path, "-o", output, "--threads", 2, "--time-limit", limit, expect=75)
        limit *= 1.5
    before = committed(output)
    with LiveRun(path, output, "--threads", 2) as run:
        run.wait_for_work()
        assert "another run" in icasweep("run", path, "-o", output, expect=2).stderr
        run.wait_for(lambda: committed(output).sum() > before.sum() and committed(output)[:2].all(), pause=0.2)
        run.process.terminate()
        assert run.finish() == 75
    assert "Resuming" in run.text()
    done = committed(output)
    assert done[before].all() and not done[-1].any()
    first_trials = {name: values[:2] for name, values in read_arrays(output).items()}
    assert_committed_intact(first_trials, read_arrays(run_sweep(tmp_path, {**sweep, "trials": 2})))


def test_a_terminal_gets_a_bar_with_rate_and_time_left(tmp_path):
    sweep = write_sweep(tmp_path / "s.json", {"trials": 100_000, "fixed": {"mixing": MIXING, "batch_size": 100}})
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(PROGRAM, [PROGRAM, "run", sweep, "-o", tmp_path / "s.h5", "--threads", "1", "--time-limit", "100"])
    shown = b""
    while not re.search(rb"\r\x1b\[K\[#* *\] [\d.]+% done, [1-9][\d,.]* results/s, \d.* left", shown):
        shown += os.read(terminal, 4096)
    os.write(terminal, b"\x03")
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 75
    while b"Stopped by Ctrl-C" not in shown:  # reading past the end raises an error
        shown += os.read(terminal, 4096)


@pytest.mark.parametrize(
    "arguments",
    [["--threads", "0"], ["--time-limit", "0"], ["--time-limit", "nan"], ["--time-limit", "1h"], ["--set", "trials"]],
)
def test_a_bad_option_is_refused_and_nothing_is_written(tmp_path, arguments):
    result = icasweep("run", write_sweep(tmp_path / "s.json", VARIED), "-o", tmp_path / "s.h5", *arguments, expect=2)
    assert arguments[0] in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["s.json"]


def test_excluded_cells_are_not_computed(tmp_path, varied):
    arrays = read_arrays(run_sweep(tmp_path, {**VARIED, "exclude": ["kick_size > 0.05 && batch_size == 1"]}))
    excluded = arrays["status"] == 4
    assert excluded[:, :, 1:, 0].all() and excluded.sum() == excluded[:, :, 1:, 0].size
    assert np.array_equal(arrays["final_ici"][~excluded], read_arrays(varied)["final_ici"][~excluded])


def test_version_names_the_build_the_mpi_and_the_instruction_set():
    assert re.match(r"icasweep \d.*\nMPI: \w.*\d.*\ninstruction set: \w", icasweep("--version").stdout)


def test_a_missing_or_misspelt_command_gets_help():
    assert "summary" in icasweep(expect=2).stderr
    assert 'did you mean "summary"' in icasweep("sumary", "results.h5", expect=2).stderr
