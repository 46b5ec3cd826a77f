"""Sweeps on convolutive mixtures."""

import json

import numpy as np
import pytest
import xarray
from harness import icasweep, mpirun, result_bits, run_sweep, write_sweep


def mixing(taps, dimension=2, bins=32):
    return {"convolutive": {"dimension": dimension, "taps": taps, "bins": bins}}


def test_the_medians_of_a_separate_implementation_are_met(tmp_path):
    sweep = {
        "trials": 400,
        "solvers": {"infomax": {}},
        "fixed": {"step_size": 0.05, "batch_size": 10},
        "grid": {"mixing": [mixing(1), mixing(8), mixing(24)], "iterations": [200, 2000]},
    }
    medians = xarray.load_dataset(run_sweep(tmp_path, sweep)).final_ici.median("trial").squeeze().values
    np.testing.assert_allclose(medians[:, 1], 0.0030, rtol=0.1)
    # These are known to one digit, from 100 trials each.
    np.testing.assert_allclose(medians[:, 0], [0.003, 0.1, 0.4], rtol=0.5)


SMALL = {
    "trials": 9,
    "iterations": 300,
    "fixed": {"step_size": 0.05, "kick_size": 0.3},
    "grid": {
        "mixing": [mixing(4, 2, 5), mixing(3, 3, 20), [[1, 1], [-1, 1]]],
        "kick": ["additive", "relative", "rotation"],
    },
}


def test_the_bits_do_not_depend_on_ranks_or_on_extension(tmp_path):
    whole = result_bits(run_sweep(tmp_path, SMALL, "--threads", 1))
    assert result_bits(run_sweep(tmp_path, SMALL, name="ranks", launcher=mpirun(3))) == whole
    run_sweep(tmp_path, SMALL | {"trials": 4}, name="grown")
    assert result_bits(run_sweep(tmp_path, SMALL, name="grown")) == whole


def test_every_command_takes_such_a_sweep(tmp_path):
    results = run_sweep(tmp_path, SMALL)
    for command in ("summary", "report", "export", "status"):
        icasweep(command, results)
    assert "convolutive" in icasweep("plan", tmp_path / "sweep.json").stdout
    assert "not convolutive ones" in icasweep("theory", tmp_path / "sweep.json").stdout
    assert len(json.loads(icasweep("summary", results, "--json").stdout)["cells"]) == 9
    assert "bit for bit" in icasweep("replay", results, "--cell", 4, "-o", tmp_path / "replay.h5").stderr
    replay = xarray.load_dataset(tmp_path / "replay.h5")
    np.testing.assert_allclose((replay.unmixing**2).sum("column"), 1, rtol=1e-5)
    assert list(replay.kick_iteration[:3]) == [1, 2, 4]


def test_a_step_that_is_too_large_diverges(tmp_path):
    sweep = {"trials": 5, "iterations": 500, "fixed": {"mixing": mixing(8), "step_size": 20}}
    assert (xarray.load_dataset(run_sweep(tmp_path, sweep)).status == 3).all()


@pytest.mark.parametrize(
    ("fixed", "words"),
    [
        ({"kick": "guided"}, "takes no guided kick"),
        ({"algorithm": "easi"}, "takes no algorithm"),
        ({"nonlinearity": "tanh"}, "takes no nonlinearity"),
        ({"snr_db": 10}, "takes no snr_db"),
        ({"source_kurtosis": 3}, "takes no source_kurtosis"),
        ({"initial": "whitening"}, "takes no initial"),
        ({"mixing": mixing(0)}, "convolutive.taps is 0"),
        ({"mixing": mixing(8, 9)}, "convolutive.dimension is 9"),
        ({"mixing": {"convolutive": {"dimension": 2, "bin": 4}}}, "bins"),
    ],
)
def test_what_is_not_defined_for_it_is_refused(tmp_path, fixed, words):
    sweep = write_sweep(tmp_path / "sweep.json", {"fixed": {"mixing": mixing(8)} | fixed})
    assert words in icasweep("run", sweep, "-o", tmp_path / "out.h5", expect=2).stderr
