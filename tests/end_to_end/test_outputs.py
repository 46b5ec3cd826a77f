"""Every output is whole or absent, replaces only what it may, and is never opened to more users."""

import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import h5py
import pytest
from harness import PROGRAM, icasweep, run_sweep, write_sweep
from live_runs import ENDLESS, MIXING, LiveRun, assert_committed_intact, committed, read_arrays, wait_until
from recordings import mixed_kinds, needs_format, two_laplace, write_hdf5

SMALL = {"trials": 2, "iterations": 100, "fixed": {"mixing": MIXING}, "grid": {"step_size": [0.001, 0.01]}}
LONG = {"trials": 20_000, "iterations": 100_000, "fixed": {"mixing": MIXING}, "record": "none"}
WAV = ["--wav", "sounds", "--sample-rate", 8000]
# Each command, and the file that it writes.
WRITERS = {
    "separation": (["separate", "a.h5", "-o", "s.h5"], "s.h5"),
    "csv": (["separate", "a.h5", "-o", "s.h5", "--csv", "s.csv"], "s.csv"),
    "wav": (["separate", "a.h5", "-o", "s.h5", *WAV], "sounds/component_2.wav"),
    "export": (["export", "sweep.h5", "-o", "e.csv"], "e.csv"),
    "report": (["report", "sweep.h5"], "sweep.html"),
    "replay": (["replay", "sweep.h5", "--cell", 0, "-o", "r.h5"], "r.h5"),
    "replay as text": (["replay", "sweep.h5", "--cell", 0, "-o", "r.csv"], "r.csv"),
}
each_writer = pytest.mark.parametrize(
    ("command", "output"),
    [pytest.param(*case, id=name, marks=[needs_format("WAV")] * (name == "wav")) for name, case in WRITERS.items()],
)
ADDITIONS = {
    "mine": lambda file, _: file.create_dataset("mine", data=[1]),
    "writers/mine": lambda file, _: file.create_dataset("writers/mine", data=[1]),
    "@mine": lambda file, _: file.attrs.create("mine", 1),
    "@units": lambda file, variable: file[variable].attrs.create("units", "V"),
    "@long_name": lambda file, variable: file[variable].dims[0][0].attrs.create("long_name", "mine"),
}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_hdf5("a.h5", two_laplace())
    run_sweep(tmp_path, SMALL)


@pytest.fixture(scope="module")
def with_fault(tmp_path_factory):
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    source = Path(__file__).with_name("faults.c")
    subprocess.run([os.environ.get("CC", "cc"), "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    return lambda fault: {
        **os.environ,
        "ASAN_OPTIONS": "verify_asan_link_order=0",
        "LD_PRELOAD": str(library),
        "FAULT": fault,
    }


def everything():
    return {str(path): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def refusal(*command, expect=2, **options):
    before = everything()
    message = icasweep(*command, expect=expect, **options).stderr
    assert everything() == before
    return message


def mode_of(path):
    return Path(path).stat().st_mode & 0o777


def size_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def submit(*arguments, expect=0, **variables):
    Path("sbatch").write_text("#!/bin/sh\nenv >environment\necho 7\n")
    Path("sbatch").chmod(0o755)
    command = ["submit", "sweep.json", "-o", "job.h5", "--ntasks", 1, "--time", 5, *arguments]
    path = f"{Path.cwd()}:{os.environ['PATH']}"
    return icasweep(*command, expect=expect, env={**os.environ, "PATH": path, **variables})


@pytest.mark.parametrize("fate", ["deleted", "replaced", "folder deleted"])
def test_results_that_lose_their_name_are_rescued(tmp_path, fate):
    output = tmp_path / "runs/out.h5"
    output.parent.mkdir()
    with LiveRun(write_sweep(Path("long.json"), LONG), output, "--threads", 1) as run, run.log.open() as log:
        run.wait_for_work()
        run.wait_for(lambda: committed(output).any())
        saved = read_arrays(output)
        if fate == "replaced":
            os.replace(shutil.copy("sweep.h5", "other.h5"), output)
        elif fate == "deleted":
            output.unlink()
        else:
            shutil.rmtree(output.parent)
        assert run.process.wait(timeout=20) == 1
        (rescued,) = re.findall(r"saved as (\S+)\. ", log.read())
    assert_committed_intact(saved, read_arrays(rescued))
    assert output.read_bytes() == Path("sweep.h5").read_bytes() if fate == "replaced" else not output.exists()
    assert "Resuming" in icasweep("run", "long.json", "-o", rescued, "--time-limit", "1", expect=75).stderr


def test_results_that_are_overwritten_in_place_are_not_written_to(tmp_path):
    with LiveRun(write_sweep(Path("long.json"), LONG), tmp_path / "out.h5", "--threads", 1) as run:
        run.wait_for_work()
        blank = run.output.read_bytes()
        run.wait_for(lambda: committed(run.output).any())
        with run.output.open("r+b") as file:
            file.write(blank)
        assert run.process.wait(timeout=20) == 1
    assert "overwritten" in run.text()


@pytest.mark.parametrize("other", [two_laplace(seed=1), two_laplace(3000), mixed_kinds(3, 2000)[1]])
@pytest.mark.parametrize("shared", [[], ["--csv", "s.csv"], pytest.param(WAV, marks=needs_format("WAV"))])
def test_the_sources_of_another_recording_are_kept(other, shared):
    icasweep("separate", "a.h5", "-o", "s.h5", *shared)
    write_hdf5("a.h5", other)
    assert "another recording" in refusal("separate", "a.h5", "-o", "t.h5" if shared else "s.h5", *shared)


@needs_format("WAV")
def test_other_options_replace_the_same_recordings_outputs():
    write_hdf5("a.h5", mixed_kinds(4, 10_000)[1] * 1e-6 + 1)
    choices = [], ["--channels", "3,1"], ["--channels", "2,4"], ["--seed", 5], ["--components", 2]
    for options in choices:
        icasweep("separate", "a.h5", "-o", "s.h5", "--csv", "s.csv", *WAV, *options)
    icasweep("separate", shutil.copy("a.h5", "b.h5"), "-o", "t.h5", "--csv", "s.csv", *WAV, "--components", 1)
    assert os.listdir("sounds") == ["component_1.wav"]


@each_writer
def test_a_read_only_output_is_kept(command, output):
    icasweep(*command)
    Path(output).chmod(0o444)
    assert "read-only" in refusal(*command)


@each_writer
def test_permissions_are_no_wider_than_the_old_files_or_the_inputs(command, output):
    icasweep(*command)
    Path(output).chmod(0o640)
    icasweep(*command, umask=0o022)
    assert mode_of(output) == 0o640
    Path(command[1]).chmod(0o400)
    icasweep(*command, umask=0o022)
    assert mode_of(output) == 0o600


@pytest.mark.skipif(os.geteuid() != 0, reason="needs a second group")
def test_a_groups_rights_do_not_pass_to_another_group():
    os.chown("a.h5", -1, 4321)
    os.chmod("a.h5", 0o640)
    icasweep("separate", "a.h5", "-o", "s.h5", umask=0o022)
    assert (mode_of("s.h5"), os.stat("s.h5").st_gid) == (0o640, 4321)


@pytest.mark.parametrize("addition", ADDITIONS)
@pytest.mark.parametrize("writer", ["separation", "replay"])
def test_a_file_with_additions_is_kept(writer, addition):
    command, output = WRITERS[writer]
    icasweep(*command)
    with h5py.File(output, "r+") as file:
        ADDITIONS[addition](file, "unmixing")
    assert addition in refusal(*command)


@pytest.mark.parametrize("addition", ["writers/mine", "@units", "@long_name"])
def test_extension_keeps_additions_at_any_depth(addition):
    with h5py.File("sweep.h5", "r+") as file:
        ADDITIONS[addition](file, "final_ici")
    before = Path("sweep.h5").read_bytes()
    assert addition in icasweep("run", "sweep.json", "-o", "sweep.h5", "--set", "trials=3").stderr
    assert Path("sweep.before-extension-1.h5").read_bytes() == before


@pytest.mark.parametrize("command", [["init", "new.json"], WRITERS["export"][0], WRITERS["report"][0]])
def test_a_failed_write_leaves_nothing(command):
    assert "File too large" in refusal(*command, expect=1, preexec_fn=size_limit(100))


def test_a_separation_appears_only_with_its_other_outputs():
    command = WRITERS["csv"][0]
    icasweep(*command)
    assert os.path.getsize("s.h5") < os.path.getsize("s.csv")
    refusal(*command, "--seed", 2, expect=1, preexec_fn=size_limit(os.path.getsize("s.h5") + 1000))


@needs_format("WAV")
def test_a_killed_separation_leaves_whole_sounds_and_runs_again():
    write_hdf5("a.h5", mixed_kinds(16, 200_000)[1])
    command = [PROGRAM, *map(str, WRITERS["wav"][0]), "--iterations", "1"]
    with subprocess.Popen(command) as process:
        wait_until(lambda: any("component_2.wav" in names for _, _, names in os.walk("sounds")), pause=0)
        process.kill()
    sounds = list(Path("sounds").glob("component_*.wav"))
    assert len(sounds) in (0, 16) and all(path.stat().st_size > 800_000 for path in sounds)
    subprocess.run(command, check=True)
    assert len(os.listdir("sounds")) == 16 and not list(Path().glob(".*"))


@pytest.mark.parametrize("next_output", ["r.csv", "other.csv"])
def test_the_next_writer_clears_up_after_a_kill(next_output):
    icasweep("run", write_sweep(Path("endless.json"), ENDLESS), "-o", "endless.h5", "--time-limit", "1", expect=75)
    before = set(everything())
    with subprocess.Popen([PROGRAM, "replay", "endless.h5", "-o", "r.csv"], stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        process.kill()
    icasweep("export", "sweep.h5", "-o", next_output)
    assert set(everything()) == before | {next_output}


@pytest.mark.parametrize("command", [["init", "-"], ["status", "sweep.h5"], ["plan", "sweep.json"], ["--help"]])
def test_a_failed_write_to_standard_output_is_an_error(command):
    with open("/dev/full", "w") as full:
        result = subprocess.run([PROGRAM, *command], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1 and "cannot write" in result.stderr


def test_submit_keeps_an_edited_job_file():
    submit()
    (script,) = Path("job.h5.job").glob("job-*.sh")
    text = script.read_text()
    submit()
    script.write_text(text + "echo mine\n")
    assert "edited" in submit(expect=2).stderr
    assert script.read_text().endswith("mine\n")


def test_the_environment_cannot_overrule_what_the_job_inherits():
    submit("--directive=--export=ALL,A=1", SBATCH_EXPORT="NONE")
    assert "SBATCH_EXPORT" not in Path("environment").read_text()
    assert "#SBATCH --export=ALL,A=1" in next(Path("job.h5.job").glob("job-*.sh")).read_text()


def test_a_finished_file_in_a_read_only_folder_is_summarised(tmp_path):
    # Root is bound by permissions once it has given up its capabilities.
    launcher = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    command = ["run", "sweep.json", "-o", "sweep.h5"]
    summary = icasweep(*command).stdout
    tmp_path.chmod(0o555)
    assert icasweep(*command, launcher=launcher).stdout == summary != ""
    assert "cannot write" in refusal(*command, "--set", "trials=3", launcher=launcher)


@pytest.mark.parametrize("after_a_kill", [False, True])
def test_without_locks_one_of_two_runs_that_start_together_is_refused(tmp_path, with_fault, after_a_kill):
    sweep, output = write_sweep(Path("endless.json"), ENDLESS), tmp_path / "out.h5"
    with LiveRun(sweep, output, "--threads", 1) as run:
        run.wait_for_work()
        if not after_a_kill:
            run.process.terminate()
            run.finish()
    command = [PROGRAM, "run", sweep, "-o", output, "--threads", "1", "--time-limit", "4"]
    runs = [subprocess.Popen(command, env=with_fault("no locks")) for _ in range(2)]
    assert sorted(run.wait() for run in runs) == [2, 75]


def test_a_resume_needs_room_for_what_the_file_has_not_taken(with_fault):
    sweep = write_sweep(Path("endless.json"), {**ENDLESS, "trials": 50_000, "record": "none"})
    command = ["run", sweep, "-o", "out.h5", "--threads", 1, "--time-limit", "1"]
    icasweep(*command, expect=75)
    subprocess.run(["cp", "--sparse=always", "out.h5", "holes.h5"], check=True)
    os.replace("holes.h5", "out.h5")
    assert "free space" in refusal(*command, env=with_fault("full"))


def test_a_disk_that_fills_up_leaves_a_file_that_resumes(with_fault):
    command = ["run", write_sweep(Path("long.json"), LONG), "-o", "out.h5", "--threads", 1]
    message = icasweep(*command, expect=1, env=with_fault("fills up")).stderr
    assert "No space left" in message and "same command continues" in message
    done = committed("out.h5").sum()
    with LiveRun("long.json", Path("out.h5")) as run:
        run.wait_for(lambda: committed("out.h5").sum() > done)
    assert 0 < done < committed("out.h5").sum()
