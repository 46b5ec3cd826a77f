"""Installs the build, and runs the shipped examples and the manual's there."""

import os
import re
import subprocess
import sys

import mne
import pytest
from harness import ROOT
from manual import follow
from signals import eeg
from test_install import prefix  # noqa: F401 (a fixture)


@pytest.fixture
def environment(prefix):  # noqa: F811
    (package,) = prefix.glob("lib/python*/*-packages/icasweep")
    return os.environ | {"PYTHONPATH": str(package.parent)}


@pytest.fixture
def python(environment, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-B", *arguments]
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


def test_a_dict_becomes_a_figure_and_a_table(python, tmp_path):
    python("-m", "icasweep.examples.figure_and_table")
    assert (tmp_path / "steps.pdf").read_bytes().startswith(b"%PDF")
    first_row = re.search(r"additive & 0.001 & ([\d.]+) & .* & helps", (tmp_path / "steps.tex").read_text())
    assert float(first_row[1]) == pytest.approx(3.4, rel=0.1)  # He and Xin's Example 1


def test_blinks_are_removed(python, tmp_path):
    raw, brain, _ = eeg()
    raw.save(tmp_path / "eeg_raw.fif")
    python("-m", "icasweep.examples.remove_blinks", "eeg_raw.fif", "Fp1", "clean_raw.fif")
    left = mne.io.read_raw(tmp_path / "clean_raw.fif").get_data() - brain
    assert left[0].std() < 0.03 * (raw.get_data() - brain)[0].std()


def test_a_job_runs_the_program_that_was_installed_with_the_package(python, prefix):  # noqa: F811
    sweep = {"fixed": {"mixing": {"rotation": 30}}}
    script = python("-c", f"import icasweep; print(icasweep.submit({sweep}, 'out.h5', time='2h', dry_run=True))")
    assert str(prefix / "bin/icasweep") in script


def test_the_manuals_examples_run(environment, tmp_path):
    eeg()[0].save(tmp_path / "eeg_raw.fif")
    assert "helps" in follow(ROOT / "docs/python.md", tmp_path, environment)
