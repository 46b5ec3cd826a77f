"""`submit` and its job scripts, against stand-ins for the scheduler's commands."""

import json
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import IS_SANITIZED, icasweep, mpirun, result_bits, run_sweep, write_sweep

SWEEP = {"trials": 4, "iterations": 100, "fixed": {"mixing": [[1, 1], [-1, 1]]}}
ENDLESS = {**SWEEP, "trials": 400_000, "iterations": 10_000}
SECONDS_FOR_SOME_RESULTS = 40 if IS_SANITIZED else 5
STALLED = {**SWEEP, "iterations": 2_000_000_000}


class Cluster:
    """Each stand-in notes its arguments and its environment."""

    def __init__(self, root):
        self.folder = root / "my runs" / "it's $HOME 100%"
        self.folder.mkdir(parents=True)
        self.output = self.folder / "out.h5"
        self.tools = root / "tools"
        self.tools.mkdir()
        self.jobs = []
        self.environment = {**os.environ, "PATH": f"{self.tools}:{os.environ['PATH']}"}
        self.install("sbatch", "echo '*** Welcome to alpha ***'; echo '2 nodes are down'; echo '123;alpha'")
        self.install("qsub", "echo 77.server")
        self.install("scontrol", "")
        self.install("alone", 'shift 2; exec "$@" --threads 1')  # a launcher that starts faster than MPI

    def install(self, name, body):
        tool = self.tools / name
        tool.write_text(f'#!/bin/bash\nprintf "%s\\n" "$@" >"$0.arguments"\nenv >"$0.environment"\n{body}\n')
        tool.chmod(0o755)

    def noted(self, name, what="arguments"):
        path = self.tools / f"{name}.{what}"
        return path.read_text().splitlines() if path.exists() else None

    def submit(self, sweep, *arguments, time="10", expect=0, **variables):
        write_sweep(self.folder / "sweep.json", sweep)
        command = ["submit", "sweep.json", "-o", "out.h5", "--ntasks", 2, "--time", time, *arguments]
        return icasweep(*command, expect=expect, cwd=self.folder, env={**self.environment, **variables})

    def start_job(self, submitter="sbatch", **variables):
        environment = {**self.environment, "SLURM_JOB_ID": "123", **variables}
        script = self.noted(submitter)[-1]
        self.jobs.append(subprocess.Popen(["bash", script], env=environment, stderr=subprocess.PIPE, text=True))
        return self.jobs[-1]

    def wait_until_done(self, job, results):
        while not self.output.exists() or int(icasweep("status", self.output, "--count").stdout) < results:
            assert job.poll() is None, job.stderr.read()
            time.sleep(0.2)


@pytest.fixture
def cluster(tmp_path):
    made = Cluster(tmp_path)
    yield made
    for job in made.jobs:  # a failed test must not leave an endless run behind
        job.terminate()


def ending_of(job):
    log = job.communicate(timeout=120)[1]
    return job.returncode, log


def directives_of(script, prefix="#SBATCH "):
    return [" ".join(shlex.split(line[len(prefix) :])) for line in script.splitlines() if line.startswith(prefix)]


def test_the_job_runs_the_sweep_as_it_was_submitted(cluster, tmp_path):
    matrix = cluster.folder / "mixing.csv"
    matrix.write_text("1,1\n-1,1\n")
    sweep = {**SWEEP, "trials": 2, "fixed": {"mixing": {"file": "mixing.csv"}}}
    setup = ["--setup", "greeting='a b'", "--setup", 'echo "$greeting, c" >&2']
    assert cluster.submit(sweep, "--set", "trials=4", "--launcher", " ".join(mpirun(2)[:-2]), *setup).stdout == "123\n"
    matrix.write_text("1,2\n3,4\n")
    write_sweep(cluster.folder / "sweep.json", {**SWEEP, "seed": 5})

    code, log = ending_of(cluster.start_job())
    assert code == 0 and log.startswith("a b, c\n")
    assert result_bits(cluster.output) == result_bits(run_sweep(tmp_path, SWEEP))
    assert cluster.noted("scontrol") is None


def test_a_sweep_too_large_for_a_script_is_frozen_beside_it(cluster):
    sweep = {**SWEEP, "trials": 1, "iterations": 1, "record": "none", "fixed": {}}
    matrix = [[(row == column) + 1 / (997 + row + column) for column in range(240)] for row in range(240)]
    cluster.submit({**sweep, "fixed": {"mixing": matrix}}, "--launcher", "alone")
    assert Path(cluster.noted("sbatch")[-1]).stat().st_size < 10_000
    assert ending_of(cluster.start_job())[0] == 0


def test_a_dry_run_prints_the_script_and_writes_nothing(cluster):
    options = ["--partition", "long", "--account", "a b", "--directive=--mem=4G", "--directive", "--qos=low"]
    script = cluster.submit(SWEEP, *options, "--dry-run", time="1-06").stdout
    assert [path.name for path in cluster.folder.iterdir()] == ["sweep.json"] and cluster.noted("sbatch") is None
    log = str(cluster.output).replace("%", "%%") + ".log"
    expected = {"--ntasks=2", "--time=30:00:00", "--signal=B:USR1@120", "--requeue", f"--output={log}"}
    assert expected | {"--partition=long", "--account=a b", "--mem=4G", "--qos=low"} <= set(directives_of(script))
    cluster.submit(SWEEP, *options, time="30h")
    assert Path(cluster.noted("sbatch")[-1]).read_text() == script


@pytest.mark.parametrize(
    ("given", "limit", "warning"),
    [("1", "00:01:00", 10), ("2:30", "00:03:00", 30), ("30:00:00", "30:00:00", 120), ("2-3:04", "51:04:00", 120)],
)
def test_times_are_read_as_slurm_reads_them(cluster, given, limit, warning):
    script = cluster.submit(SWEEP, "--dry-run", time=given).stdout
    assert {f"--time={limit}", f"--signal=B:USR1@{warning}"} <= set(directives_of(script))


def test_bad_input_is_refused_before_the_queue(cluster):
    for bad_time in "0", "soon", "1:2:3:4", "1.5h", "9" * 30:
        assert "--time" in cluster.submit(SWEEP, time=bad_time, expect=2).stderr
    assert "line break" in cluster.submit(SWEEP, "--account", "a\nb", expect=2).stderr
    assert "give an option" in cluster.submit(SWEEP, "--directive", "mem=4G", expect=2).stderr
    assert "trials" in cluster.submit({**SWEEP, "trials": -1}, expect=2).stderr
    assert [path.name for path in cluster.folder.iterdir()] == ["sweep.json"]

    icasweep("run", write_sweep(cluster.folder / "sweep.json", SWEEP), "-o", cluster.output)
    assert "seed is 2" in cluster.submit({**SWEEP, "seed": 2}, expect=2).stderr
    assert "already finished" in cluster.submit(SWEEP).stderr
    assert cluster.noted("sbatch") is None


def test_a_refusal_by_the_scheduler_is_passed_on(cluster):
    cluster.install("sbatch", "echo 'sbatch: error: Invalid account' >&2; exit 1")
    refused = cluster.submit(SWEEP, expect=1)
    assert "Invalid account" in refused.stderr and refused.stdout == ""
    cluster.install("sbatch", "echo 'Maintenance on 3 May'")
    assert "no job number" in cluster.submit(SWEEP, expect=1).stderr


def test_nothing_is_inherited_from_an_allocation(cluster):
    inherited = {"SLURM_CPU_BIND": "mask_cpu:0x1", "SLURM_JOB_ID": "9", "SLURM_STEP_ID": "0", "PMIX_RANK": "0"}
    inherited |= {"SLURM_JOB_END_TIME": "1", "SBATCH_TIMELIMIT": "1"}
    cluster.submit(SWEEP, **inherited, SLURM_CONF="site.conf", SBATCH_ACCOUNT="mine")
    seen = {line.partition("=")[0] for line in cluster.noted("sbatch", "environment")}
    assert not seen & set(inherited) and {"SLURM_CONF", "SBATCH_ACCOUNT"} <= seen


def test_a_warned_job_requeues_itself(cluster):
    cluster.submit(ENDLESS, "--launcher", " ".join(mpirun(2)[:-2]))
    job = cluster.start_job()
    cluster.wait_until_done(job, 1)
    job.send_signal(signal.SIGUSR1)
    assert ending_of(job)[0] == 75
    assert cluster.noted("scontrol") == ["requeue", "123"]


def test_a_job_that_stops_for_its_end_time_requeues_itself(cluster):
    cluster.submit(ENDLESS, "--launcher", "alone")
    assert ending_of(cluster.start_job(SLURM_JOB_END_TIME=str(int(time.time()) + SECONDS_FOR_SOME_RESULTS)))[0] == 75
    assert cluster.noted("scontrol") == ["requeue", "123"]


@pytest.mark.parametrize(
    ("sweep", "sent", "restarts", "reason"),
    [
        (ENDLESS, signal.SIGTERM, "0", "cancelled"),
        (STALLED, signal.SIGUSR1, "0", "no progress"),
        (ENDLESS, signal.SIGUSR1, "3", "requeued 3 times"),
    ],
)
def test_when_a_job_does_not_requeue(cluster, sweep, sent, restarts, reason):
    cluster.submit(sweep, "--launcher", "alone", "--max-requeues", 3)
    job = cluster.start_job(SLURM_RESTART_COUNT=restarts)
    cluster.wait_until_done(job, 1 if sweep is ENDLESS else 0)
    job.send_signal(sent)
    code, log = ending_of(job)
    assert code == 75 and reason in log and cluster.noted("scontrol") is None


@pytest.mark.parametrize("failing", [["--setup", "false"], ["--launcher", "false"]])
def test_a_failed_job_does_not_requeue(cluster, failing):
    cluster.submit(SWEEP, *failing)
    assert ending_of(cluster.start_job())[0] == 1
    assert cluster.noted("scontrol") is None and not cluster.output.exists()


def test_a_pbs_job_keeps_its_own_time_and_submits_itself_again(cluster):
    options = ["--scheduler", "pbs", "--partition", "long", "--launcher", "alone"]
    # The set-up line winds the shell's clock on to shortly before the run must stop.
    assert (
        cluster.submit(ENDLESS, *options, "--setup", f"SECONDS={500 - SECONDS_FOR_SOME_RESULTS}").stdout
        == "77.server\n"
    )
    script = cluster.noted("qsub")[-1]
    directives = directives_of(Path(script).read_text(), "#PBS ")
    assert {"-l select=2:ncpus=1:mpiprocs=1", "-l walltime=00:10:00", "-q long"} <= set(directives)

    assert ending_of(cluster.start_job("qsub", ICASWEEP_REQUEUES="4"))[0] == 75
    assert cluster.noted("qsub") == [script] and "ICASWEEP_REQUEUES=5" in cluster.noted("qsub", "environment")
    assert "requeueing" in cluster.output.with_suffix(".h5.log").read_text()
    assert json.loads(icasweep("status", cluster.output, "--json").stdout)["done"] > 0


@pytest.mark.parametrize(
    "scheduler, submitter, printed, index",
    [("slurm", "sbatch", "5", "SLURM_ARRAY_TASK_ID"), ("pbs", "qsub", "5[].server", "PBS_ARRAY_INDEX")],
)
def test_an_array_can_be_read_while_it_runs_and_submitted_again(
    cluster, tmp_path, scheduler, submitter, printed, index
):
    sweep = {**SWEEP, "trials": 90}
    # It keeps the array's script as job.sh, and the merge's as merge.sh.
    cluster.install(
        submitter,
        f'script=${{@: -1}}; name=${{script##*/}}; cp "$script" "${{0%/*}}/${{name%-*}}.sh"; echo "{printed}"',
    )
    options = ["--array", 3, "--launcher", "alone", "--scheduler", scheduler]

    def run_job(script, **variables):
        subprocess.run(["bash", cluster.tools / f"{script}.sh"], env=cluster.environment | variables, check=True)

    cluster.submit(sweep, *options)
    assert f"afterany:{printed}" in " ".join(cluster.noted(submitter))
    for task in "13":
        run_job("job", **{index: task})
    assert not cluster.output.exists()
    assert "120 of 180 results" in icasweep("status", cluster.output).stdout
    early = icasweep("summary", cluster.output, "--json").stdout
    assert json.loads(early)["cells"][0]["trials"] == 60
    assert '"trials":60' in icasweep("report", cluster.output, "-o", "-").stdout
    run_job("merge")
    assert icasweep("summary", cluster.output, "--json").stdout == early

    cluster.submit({**sweep, "trials": 120}, *options)
    for task in "123":
        run_job("job", **{index: task})
    assert "240 of 240 results" in icasweep("status", cluster.output).stdout
    run_job("merge")
    assert result_bits(cluster.output) == result_bits(run_sweep(tmp_path, {**sweep, "trials": 120}))
    writers = json.loads(icasweep("status", cluster.output, "--json").stdout)["writers"]
    assert sum(writer["results"] for writer in writers) == 240
