"""Files that earlier builds wrote. They are never made again: each format adds files of its own."""

import json
import shutil

import h5py
import numpy as np
import pytest
from analysis_harness import csv_rows, strict_json, summary_cells
from harness import RESULT_VARIABLES, ROOT, icasweep, result_bits, run_sweep, write_sweep

DATA = ROOT / "tests/end_to_end/data"
# Where the recording lay when the files were written.
OLD_FOLDER = "/tmp/recordings"
# Between them the drawn ones have every score, rule and kick, and each way of updating.
RELEASED = ["format_1/drawn", "format_1/wide", "format_1/sources", "format_1/observations"]
CURRENT = ["format_2/drawn", "format_2/observations"]
STATUS = ["pending", "settled", "unsettled", "diverged"]


def copy_of(name, folder):
    path = shutil.copy(DATA / f"{name}.h5", folder / "sweep.h5")
    with h5py.File(path, "r+") as file:
        file.attrs["sweep"] = file.attrs["sweep"].replace(OLD_FOLDER, str(DATA))
        return path, json.loads(file.attrs["sweep"])


@pytest.mark.parametrize("name", [*RELEASED, *CURRENT, "format_1/other_build"])
def test_every_reading_command_takes_the_whole_file(name, tmp_path):
    path = DATA / f"{name}.h5"
    before = path.read_bytes()
    with h5py.File(path) as file:
        done = np.isin(file["status"][()], [1, 2, 3])
        stored = {key: data[()][done] for key, data in file.items() if getattr(data, "shape", None) == done.shape}
        if file.attrs["format_version"] == 1:
            late = (stored["status"] == 1) & (stored["settled_at"] > 0.9 * file.attrs["iterations"])
            assert late.any() or name != "format_1/drawn"
            stored["status"][late], stored["settled_at"][late] = 2, np.inf
    counts = np.bincount(stored["status"], minlength=4)

    rows = csv_rows("export", path)
    assert [row["status"] for row in rows] == [STATUS[code] for code in stored.pop("status")]
    assert {key: [float(row[key]) for row in rows] for key in stored} == {key: list(v) for key, v in stored.items()}
    status = strict_json(icasweep("status", path, "--json").stdout)
    assert [sum(solver[word] for solver in status["solvers"].values()) for word in STATUS] == list(counts)
    shares = {
        (cell["cell"], cell[side]): cell[cell[side]]["settled_share"]
        for cell in summary_cells(path)
        for side in ("baseline", "challenger")
    }
    assert sum(shares.values()) * len(done) == pytest.approx(counts[1])
    icasweep("summary", path, "--full")
    assert '"curve":[' in icasweep("report", path, "-o", "-").stdout
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", [*RELEASED, *CURRENT])
def test_the_numbers_have_not_drifted(name, tmp_path):
    path, _ = copy_of(name, tmp_path)
    for cell in {cell["cell"] for cell in summary_cells(path)}:
        said = icasweep("replay", path, "--cell", cell, "--trial", cell % 2, "-o", tmp_path / "trial.h5").stderr
        assert said.count("bit for bit") == len(said.splitlines()) - 1 >= 2


@pytest.mark.parametrize("name", ["format_1/drawn", "format_1/sources", *CURRENT])
def test_an_extension_equals_a_fresh_run(name, tmp_path):
    path, sweep = copy_of(name, tmp_path)
    with h5py.File(path) as file:
        old_results = np.isin(file["status"][()], [1, 2, 3]).sum()
    sweep["trials"] *= 2
    expected = RESULT_VARIABLES[:3]
    # A released sweep names no precision, and goes on in the file's.
    fresh = {**sweep, "fixed": {"precision": "double", **sweep["fixed"]}}
    extended = result_bits(run_sweep(tmp_path, sweep), expected)
    new = result_bits(run_sweep(tmp_path, fresh, name="new"), expected)
    work, new_work = (np.frombuffer(bits.pop("work_to_settle")) for bits in (extended, new))
    for lacking in {"mean_ici", "final_missed"} & set(new):
        # Nor did it record these, which the old trials go on without.
        values, new_values = (np.frombuffer(bits.pop(lacking)) for bits in (extended, new))
        assert np.isnan(values).sum() - np.isnan(new_values).sum() == (old_results if name in RELEASED else 0)
        np.testing.assert_array_equal(values[~np.isnan(values)], new_values[~np.isnan(values)])
        icasweep("summary", path, "--measure", "mean_ici", expect=2 if name in RELEASED else 0)
    assert extended == new
    # Format 1 did not count the work of guided kicks, and a summary must not make it up from the other trials.
    unknown = np.isnan(work) & ~np.isnan(new_work)
    assert unknown.any() == (name == "format_1/drawn")
    np.testing.assert_array_equal(work[~unknown], new_work[~unknown])
    for cell, new_cell in zip(summary_cells(path), summary_cells(tmp_path / "new.h5"), strict=True):
        assert cell["work_speed_up"] in (None, new_cell["work_speed_up"])
    assert "nothing to compute" in icasweep("run", write_sweep(tmp_path / "sweep.json", sweep), "-o", path).stderr
    writers = strict_json(icasweep("status", path, "--json").stdout)["writers"]
    assert [writer["results"] for writer in writers] == [old_results, old_results]


@pytest.mark.parametrize(
    "name, cause",
    [
        ("wide", "no bound for each output"),
        ("observations", "only final_contrast"),
        ("other_build", "79db809d279306ae"),
    ],
)
def test_results_that_were_judged_otherwise_are_not_mixed_with_new_ones(name, cause, tmp_path):
    path, sweep = copy_of(f"format_1/{name}", tmp_path)
    before = path.read_bytes()
    longer = write_sweep(tmp_path / "sweep.json", {**sweep, "trials": 20})
    assert cause in icasweep("run", longer, "-o", path, expect=2).stderr
    assert path.read_bytes() == before
    assert (cause in " ".join(icasweep("summary", path).stdout.split())) == (name != "other_build")


def test_a_separation_opens_and_is_found_again(tmp_path):
    path = shutil.copy(DATA / "format_1/separation.h5", tmp_path)
    assert "signals.csv" in icasweep("report", path, "-o", "-").stdout
    icasweep("separate", DATA / "signals.csv", "-o", tmp_path / "new.h5")
    with h5py.File(path) as old, h5py.File(tmp_path / "new.h5") as new:
        np.testing.assert_allclose(new["sources"], old["sources"], atol=1e-4)


def test_precisions_are_never_mixed_in_one_cell(tmp_path):
    path, sweep = copy_of("format_1/drawn", tmp_path)
    given = write_sweep(tmp_path / "given.json", sweep)
    assert "nothing to compute" in icasweep("run", given, "-o", path).stderr
    assert "precision = double" in icasweep("run", given, "-o", path, "--set", "precision=mixed", expect=2).stderr
    script = icasweep("submit", given, "-o", path, "--set", "trials=9", "-n", 2, "-t", 5, "--dry-run").stdout
    assert '"precision":"double"' in script
    icasweep("run", given, "-o", path, "--set", 'precision=["mixed","double"]')
