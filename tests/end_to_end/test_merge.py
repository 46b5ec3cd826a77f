"""Shards, and the joining of results files."""

import json
import shutil

import h5py
import numpy as np
import pytest
import xarray as xr
from analysis_harness import PENDING, SADDLE, strict_json, summary_cells
from harness import ROOT, icasweep, mpirun, result_bits, run_sweep, write_sweep
from test_stop import RACE, WITHIN

SWEEP = {
    "trials": 70,
    "iterations": 300,
    "fixed": {"mixing": SADDLE},
    "grid": {"step_size": [0.002, 0.01, 0.02], "kick_size": [0.1, 1]},
    "exclude": "step_size > 0.015 && kick_size > 0.5",
}
BASE = {"trials": 6, "iterations": 300, "fixed": {"mixing": SADDLE}}


def shards_of(folder, sweep, count, only=None):
    numbers = only or range(1, count + 1)
    return [run_sweep(folder, sweep, "--shard", f"{number}/{count}", name=f"shard{number}") for number in numbers]


def status_of(path):
    return strict_json(icasweep("status", path, "--json").stdout)


@pytest.mark.parametrize(
    "sweep, count",
    [(SWEEP, 1), (SWEEP, 3), ({**SWEEP, "trials": 2}, 7), (WITHIN, 3), (RACE, 3)],
    ids=["one", "three", "few trials", "within", "race"],
)
def test_merged_shards_are_a_single_run(sweep, count, tmp_path):
    shards = shards_of(tmp_path, sweep, count)
    before = [shard.read_bytes() for shard in shards]
    icasweep("merge", *reversed(shards), "-o", tmp_path / "merged.h5")
    assert result_bits(tmp_path / "merged.h5") == result_bits(run_sweep(tmp_path, sweep))
    assert "nothing to compute" in icasweep("run", tmp_path / "sweep.json", "-o", tmp_path / "merged.h5").stderr
    assert (
        "nothing to compute"
        in icasweep("run", tmp_path / "shard1.json", "-o", shards[0], "--shard", f"1/{count}").stderr
    )
    assert [shard.read_bytes() for shard in shards] == before
    if "stop" not in sweep:
        assert sum(status_of(shard)["done"] for shard in shards) == status_of(tmp_path / "merged.h5")["done"]


@pytest.mark.parametrize("sweep", [SWEEP, WITHIN], ids=["fixed", "within"])
def test_missing_work_stays_pending(sweep, tmp_path):
    first, last = shards_of(tmp_path, sweep, 3, only=[1, 3])
    assert "shard 1/3" in icasweep("status", first).stdout
    assert "shard 1/3" in icasweep("summary", first).stdout
    assert "pending" in icasweep("merge", first, last, "-o", tmp_path / "sweep.h5").stderr
    whole = result_bits(run_sweep(tmp_path, sweep, name="whole"))
    shutil.copy(tmp_path / "sweep.h5", tmp_path / "again.h5")
    assert result_bits(run_sweep(tmp_path, sweep)) == whole
    # What the output has is kept.
    run_sweep(tmp_path, sweep, "--shard", "2/3", name="second", launcher=mpirun(2))
    icasweep("merge", tmp_path / "second.h5", "-o", tmp_path / "again.h5")
    assert result_bits(tmp_path / "again.h5") == whole
    # A shard can also be run on to the whole.
    assert result_bits(run_sweep(tmp_path, sweep, name="shard3")) == whole


def test_a_shard_takes_only_its_share_of_the_disk(tmp_path):
    sweep = {**BASE, "trials": 2_000_000, "iterations": 1, "record": "none"}
    (shard,) = shards_of(tmp_path, sweep, 100, only=[50])
    assert 512 * shard.stat().st_blocks < 0.3 * shard.stat().st_size
    assert summary_cells(shard)[0]["trials"] == 20_000


def test_a_shard_reuses_what_is_done(tmp_path):
    earlier = run_sweep(tmp_path, {**SWEEP, "trials": 50}, name="earlier")
    shards = [run_sweep(tmp_path, SWEEP, "--shard", f"{n}/2", "--reuse", earlier, name=f"shard{n}") for n in (1, 2)]
    assert [sum(writer["results"] for writer in status_of(shard)["writers"]) for shard in shards] == [0, 200]
    icasweep("merge", *shards, "-o", earlier)
    assert result_bits(earlier) == result_bits(run_sweep(tmp_path, SWEEP))


ZIP = {"zip": {"step_size": [0.002, 0.01], "max_norm": [5, 20]}}
UNIONS = {
    "values": ({"grid": {"step_size": [0.002, 0.004]}}, {"grid": {"step_size": [0.004, 0.01]}}, {"step_size": 3}),
    "fixed": ({"fixed": {"mixing": SADDLE, "step_size": 0.01}}, {"trials": 9}, {"step_size": 2}),
    "axes": ({"grid": {"step_size": [0.002, 0.01]}}, {"grid": {"snr_db": [10, 20]}}, {"step_size": 3, "snr_db": 3}),
    "solvers": (
        {"solvers": {"a": {}, "b": {"kick_size": 0.3}}},
        {"solvers": {"a": {}, "b": {"algorithm": "adam"}, "c": {"algorithm": "easi"}}},
        {"solver": 4},
    ),
    "unnamed": (
        {"fixed": {"mixing": SADDLE, "kick_size": 0.5}},
        {"solvers": {"m": {"algorithm": "momentum"}}},
        {"solver": 3},
    ),
    "zip": ({"grid": {"pair": ZIP}}, {"grid": {"step_size": [0.002, 0.004]}}, {"pair": 4}),
    "named": (
        {"fixed": {"mixing": {"name": "one", "rotation": 30}}},
        {"fixed": {}, "grid": {"mixing": [{"random": {"dimension": 3}}]}},
        {"mixing": 2},
    ),
    "length": ({"iterations": 100}, {"threshold": 0.2}, {"iterations": 2, "threshold": 2}),
}


@pytest.mark.parametrize("first, second, sizes", UNIONS.values(), ids=UNIONS)
def test_other_cells_and_solvers_join(first, second, sizes, tmp_path):
    parts = [run_sweep(tmp_path, BASE | part, name=f"part{number}") for number, part in enumerate([first, second])]
    merged = tmp_path / "sweep.h5"
    icasweep("merge", *parts, "-o", merged)
    joined = xr.load_dataset(merged)
    assert {name: size for name, size in joined.status.sizes.items() if name != "trial"} == {"solver": 2} | sizes
    for part in parts:
        assert np.isin(xr.load_dataset(part).final_ici, joined.final_ici).all()
    sweep = json.loads(icasweep("status", merged, "--sweep").stdout)
    assert result_bits(run_sweep(tmp_path, sweep)) == result_bits(run_sweep(tmp_path, sweep, name="fresh"))


def test_a_released_file_joins_a_new_one(tmp_path):
    old = ROOT / "tests/end_to_end/data/format_1/drawn.h5"
    sweep = json.loads(icasweep("status", old, "--sweep").stdout)
    new = run_sweep(tmp_path, sweep | {"trials": 2 * sweep["trials"]}, "--shard", "1/3")
    icasweep("merge", old, new, "-o", tmp_path / "merged.h5")
    assert status_of(tmp_path / "merged.h5")["done"] == status_of(old)["done"]


@pytest.mark.parametrize("variable", ["final_amari", "ici", "status"])
def test_overlaps_are_checked_bit_for_bit(variable, tmp_path):
    one = run_sweep(tmp_path, SWEEP)
    other = shutil.copy(one, tmp_path / "other.h5")
    with h5py.File(other, "r+") as file:
        values = file[variable][4, 1, 1, 0]
        file[variable][4, 1, 1, 0] = values % 3 + 1 if variable == "status" else np.nextafter(values, np.float32(9))
    message = icasweep("merge", one, other, "-o", tmp_path / "out.h5", expect=2).stderr
    assert "disagree on trial 4 of the solver perturbed in the cell (step_size=0.01, kick_size=0.1)" in message
    assert not (tmp_path / "out.h5").exists()


def test_what_cannot_be_joined_is_refused(tmp_path):
    one, out = run_sweep(tmp_path, BASE), tmp_path / "out.h5"
    assert (
        "More trials"
        in icasweep("merge", one, run_sweep(tmp_path, BASE | {"seed": 2}, name="seed"), "-o", out, expect=2).stderr
    )
    assert "both an input and the output" in icasweep("merge", one, "-o", one, expect=2).stderr
    other = shutil.copy(one, tmp_path / "other.h5")
    with h5py.File(other, "r+") as file:
        file.attrs["solver_fingerprint"] = "0" + file.attrs["solver_fingerprint"]
    assert "other numbers" in icasweep("merge", one, other, "-o", out, expect=2).stderr
    out.write_text("mine")
    icasweep("merge", one, "-o", out, expect=2)
    assert out.read_text() == "mine"
    sweep = write_sweep(tmp_path / "s.json", BASE)
    for shard in ("0/3", "4/3", "2", "1/3x", "1/5000"):
        assert "such as 2/8" in icasweep("run", sweep, "-o", tmp_path / "no.h5", "--shard", shard, expect=2).stderr


def test_a_merge_is_as_private_as_its_inputs(tmp_path):
    first, second = shards_of(tmp_path, SWEEP, 2)
    second.chmod(0o600)
    icasweep("merge", first, second, "-o", tmp_path / "out.h5")
    assert (tmp_path / "out.h5").stat().st_mode & 0o077 == 0
    assert PENDING not in xr.load_dataset(tmp_path / "out.h5").status


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("into_first", [False, True])
@pytest.mark.parametrize("change", [{"record": "none"}, {"record": {"checkpoints": 7}}, {"stop": {"within": 0.01}}])
def test_no_result_is_lost_in_any_order(change, into_first, order, tmp_path):
    parts = [
        run_sweep(tmp_path, SWEEP | change, "--shard", "1/2", name="one"),
        *shards_of(tmp_path, SWEEP, 2, only=[2]),
    ]
    done = [xr.load_dataset(part).status.isin([1, 2, 3]).values for part in parts]
    first, second = parts[::order]
    merged = first if into_first else tmp_path / "merged.h5"
    icasweep("merge", *([second] if into_first else [first, second]), "-o", merged)
    assert (xr.load_dataset(merged).status.isin([1, 2, 3]).values == done[0] | done[1]).all()
    assert "stop" not in json.loads(icasweep("status", merged, "--sweep").stdout)


def test_lengths_in_other_units_are_named(tmp_path):
    parts = [
        run_sweep(tmp_path, BASE),
        run_sweep(tmp_path, {"trials": 2, "samples": 70, "fixed": BASE["fixed"]}, name="b"),
    ]
    assert (
        "b.h5 gives its runs' length in samples" in icasweep("merge", *parts, "-o", tmp_path / "no.h5", expect=2).stderr
    )


def test_an_array_has_no_more_shards_than_races(tmp_path):
    command = ["submit", write_sweep(tmp_path / "s.json", RACE), "-o", tmp_path / "no.h5", "--time", 5, "--dry-run"]
    assert "whole races, and this has 2" in icasweep(*command, "--array", 3, expect=2).stderr
    assert "--array=1-2" in icasweep(*command, "--array", 2).stdout
