"""`clean`: the arithmetic, what each format keeps, and what may be replaced."""

import csv
import io
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from harness import ROOT, icasweep
from recordings import annotations, mixed_kinds, needs_format, separate, write_edf, write_hdf5
from scipy.io import wavfile

X = mixed_kinds(3, 600)[1] * 100 + 7
TRIGGERS = np.arange(600) % 50 // 49 * 5
ENDINGS = [".csv", ".tsv", ".edf", ".bdf", ".h5", pytest.param(".wav", marks=needs_format("WAV"))]


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_table(name="x.csv"):
    columns = np.vstack([np.arange(600) / 200, X, TRIGGERS]).T
    np.savetxt(name, columns, delimiter=",", header="time,Fz (uV),=Cz,Pz,Status", comments="")
    return Path(name)


def clean(output, *options, remove="1", expect=0):
    return icasweep("clean", "separation.h5", "--remove", remove, "-o", output, *options, expect=expect)


def without(result, recording, *numbers):
    removed = [number - 1 for number in numbers]
    return recording - result.mixing[:, removed] @ result.sources[removed]


def table_in(text):
    header, *rows = csv.reader(io.StringIO(text))
    return header, np.array(rows, float).T


def read_with_mne(path):
    """The values in the file's own units, and what MNE made of the file."""
    raw = pytest.importorskip("mne").io.read_raw(path, preload=True, verbose="error")
    return raw.get_data() / raw._raw_extras[0]["units"][:, None], raw


def test_text_keeps_every_column_and_what_components_dropped(tmp_path):
    result = separate(tmp_path, write_table(), "--components", 2, "--channels", "Pz,1,2")
    header, columns = table_in(clean("-", remove="2").stdout)
    assert header == ["time", "Fz (uV)", "'=Cz", "Pz", "Status"]
    np.testing.assert_allclose(columns[[3, 1, 2]], without(result, X[[2, 0, 1]], 2), atol=1e-10)
    assert np.array_equal(columns[[0, 4]], [np.arange(600) / 200, TRIGGERS])


def test_components_may_be_given_as_ranges(tmp_path):
    result = separate(tmp_path, X)
    np.testing.assert_allclose(table_in(clean("-", remove="2-3").stdout)[1], without(result, X, 2, 3), atol=1e-10)
    assert "Removed components 2-3 from" in clean("out.csv", remove="2-3").stdout


def test_a_long_recording_is_rebuilt_and_its_output_recognised(tmp_path):
    recording = mixed_kinds(3, 5000)[1]  # several blocks of sources
    result = separate(tmp_path, recording, "--channels", "3,1,2")
    os.remove("recording.h5")
    for number in (1, 3):
        clean("out.csv", remove=number)
        wanted = without(result, recording[[2, 0, 1]], number)
        np.testing.assert_allclose(table_in(Path("out.csv").read_text())[1], wanted, atol=1e-10)


def test_columns_that_cannot_be_kept_are_named(tmp_path):
    lines = [f"rest,{a},{b},{'x' if i == 9 else c}\n" for i, (a, b, c) in enumerate(X.T)]
    Path("x.csv").write_text("".join(["stage,a,b,c\n", *lines]))
    separate(tmp_path, Path("x.csv"), "--channels", "a,b")
    said = clean("-").stderr
    assert "column stage holds dates, words or too few numbers, and is left out" in said
    assert 'channel c, sample 10 (line 11, column 4) is "x"' in said


def test_hdf5_opens_in_xarray_and_can_be_separated(tmp_path):
    result = separate(tmp_path, write_table())
    clean("out.h5", remove="3,1")
    data = xarray.load_dataset("out.h5")
    assert list(data.channel) == ["Fz (uV)", "=Cz", "Pz", "Status"]
    np.testing.assert_allclose(data.signals, [*without(result, X, 1, 3), TRIGGERS], atol=1e-10)
    assert np.array_equal(data.time, np.arange(600) / 200)
    again = separate(tmp_path, Path("out.h5"))
    assert (again.attributes["rank"], again.units) == (1, ["uV", "", ""])
    assert again.attributes["sample_rate"] == pytest.approx(200)


@needs_format("WAV")
def test_wav_keeps_its_scale(tmp_path):
    wavfile.write("x.wav", 8000, X.T.astype("i2"))
    result = separate(tmp_path, Path("x.wav"))
    clean("out.wav")
    rate, sound = wavfile.read("out.wav")
    assert rate == 8000
    np.testing.assert_allclose(sound.T, without(result, np.trunc(X) / 32768, 1), atol=1e-8)


@pytest.mark.parametrize(("ending", "width"), [(".edf", 2), (".bdf", 3)])
def test_edf_is_copied_but_for_the_separated_samples(tmp_path, ending, width):
    counts = np.trunc(X)
    others = [("Breath", counts[0, :90]), ("Status", TRIGGERS), annotations([0, 0.5, 1], width)]
    path = write_edf(Path("x" + ending), [*others, *zip("abc", counts, strict=True)], width, variant="EDF+C")
    result = separate(tmp_path, path, "--channels", "c,a,b")
    assert "note" not in clean("out" + ending).stderr
    cleaned = np.round((without(result, 2 * counts[[2, 0, 1]] + 10, 1) - 10) / 2)[[1, 2, 0]]
    write_edf(path, [*others, *zip("abc", cleaned, strict=True)], width, variant="EDF+C")
    assert Path("out" + ending).read_bytes() == path.read_bytes()


def test_an_edf_range_is_widened_and_nothing_is_clipped(tmp_path):
    # These counts lie far outside the range that the header states.
    counts = np.round(X / np.abs(X).max() * 8000)
    path = write_edf(Path("x.edf"), [(name, row, (-50, 50)) for name, row in zip("abc", counts, strict=True)])
    result = separate(tmp_path, path)
    assert "the range of 3 channels is widened" in clean("out.edf").stderr
    wanted = without(result, result.recording(), 1)
    np.testing.assert_allclose(read_with_mne("out.edf")[0], wanted, atol=np.ptp(wanted) / 60_000)
    assert float(Path("out.edf").read_bytes()[256 + 112 * 3 :][:8]) >= wanted[0].max() > 16_394


@pytest.mark.parametrize("seed", range(12))
def test_any_recording_survives_a_new_edf_or_bdf(tmp_path, seed):
    random = np.random.default_rng(seed)
    ending, steps = [(".edf", 2**16), (".bdf", 2**24)][seed % 2]
    samples, rate = random.integers(100, 900), random.choice([0.5, 100, 256, 173.61, 44_100])
    scales = 10.0 ** random.integers(-14, 9, size=(3, 1))
    recording = (mixed_kinds(3, samples, seed)[1] + random.normal(size=(3, 1)) * 5) * scales
    result = separate(tmp_path, recording, "--sample-rate", rate)
    said = clean("out" + ending).stderr
    wanted = without(result, recording, 1)
    values, raw = read_with_mne("out" + ending)
    assert raw.info["sfreq"] == pytest.approx(rate, rel=1e-6)
    assert (values.shape[1] > samples) == ("repeated" in said)
    # A bound in 8 characters may have only two digits, so the range is within a few times the largest value.
    assert np.all(np.abs(values[:, :samples] - wanted).max(axis=1) < 1.2 * np.abs(wanted).max(axis=1) / steps)
    read_back = separate(tmp_path, Path("out" + ending), "--keep-artefacts")  # the repeats are a flat stretch
    np.testing.assert_allclose(read_back.mean, values.mean(axis=1), rtol=1e-9)


def test_triggers_stay_exact_in_a_new_edf_and_other_rates_are_named(tmp_path):
    signals = [*zip("abc", np.trunc(X), strict=True), ("Trigger 1", TRIGGERS), ("Breath", np.arange(90))]
    separate(tmp_path, write_edf(Path("x.bdf"), signals, 3), "--channels", "1-3")
    assert "Breath has another sample rate" in clean("out.edf").stderr
    values, raw = read_with_mne("out.edf")
    assert raw.ch_names == ["a", "b", "c", "Trigger 1"]
    np.testing.assert_allclose(values[3], 2 * TRIGGERS + 10, atol=1e-9)


def test_the_recording_is_found_again_or_rebuilt_or_asked_for(tmp_path):
    Path("study/raw").mkdir(parents=True)
    with h5py.File("study/raw/x.h5", "w") as file:
        file["decoy"], file["eeg"] = X[::-1], X
    result = separate(tmp_path / "study", Path("study/raw/x.h5"), "--dataset", "eeg")
    os.rename("study", "moved")
    os.chdir("moved")
    for rebuilt in (False, True):
        done = clean("-")
        assert ("rebuilt" in done.stderr) == rebuilt
        np.testing.assert_allclose(table_in(done.stdout)[1], without(result, X, 1), atol=1e-9)
        Path("raw/x.h5").unlink(missing_ok=True)

    result = separate(Path(), X, "--components", 2)
    os.rename("recording.h5", "renamed.h5")
    assert "--recording" in clean("-", expect=2).stderr
    np.testing.assert_allclose(table_in(clean("-", "--recording", "renamed.h5").stdout)[1], without(result, X, 1))
    write_hdf5("recording.h5", X + np.eye(3, 600))
    assert "is not the recording" in clean("-", expect=2).stderr


def test_a_separation_of_format_1():
    data = ROOT / "tests/end_to_end/data"
    shutil.copy(data / "format_1/separation.h5", ".")
    rebuilt, read = clean("-"), clean("-", "--recording", data / "signals.csv")
    assert "rebuilt" in rebuilt.stderr and "rebuilt" not in read.stderr
    np.testing.assert_allclose(table_in(rebuilt.stdout)[1], table_in(read.stdout)[1], atol=1e-9)


def test_samples_without_sources_stay_as_recorded(tmp_path):
    recording = X.copy()
    recording[1, 40] = np.nan
    wanted = without(separate(tmp_path, recording), X, 1)
    wanted[:, 40] = recording[:, 40]
    done = clean("-")
    assert "stay as recorded: 1" in done.stderr
    np.testing.assert_allclose(table_in(done.stdout)[1], wanted, atol=1e-10)
    assert "missing values" in clean("out.edf", "--sample-rate", 100).stderr
    os.remove("recording.h5")
    assert "--recording" in clean("-", expect=2).stderr


@pytest.mark.parametrize("ending", ENDINGS)
def test_only_an_earlier_output_is_replaced_and_permissions_do_not_widen(tmp_path, ending):
    counts = np.trunc(X)
    recording = write_edf(Path("x.edf"), list(zip("abc", counts, strict=True))) if ending == ".edf" else write_table()
    separate(tmp_path, recording)
    recording.chmod(0o600)
    output = Path("out" + ending)
    clean("fresh" + ending, remove="2")
    for remove in ("1,3", "2"):
        clean(output, remove=remove)
    assert output.read_bytes() == Path("fresh" + ending).read_bytes()
    assert output.stat().st_mode & 0o777 == 0o600

    for content in (recording.read_bytes(), b"mine"):
        output.write_bytes(content)
        assert "move it away" in clean(output, expect=2).stderr
        assert output.read_bytes() == content


def test_an_edited_output_and_the_inputs_are_kept(tmp_path):
    separate(tmp_path, write_table())
    clean("out.csv")
    clean("out.h5")
    with Path("out.csv").open("a") as file:
        file.write("# my remark\n")
    assert "move it away" in clean("out.csv", expect=2).stderr
    separate(tmp_path, Path("out.h5"))
    for name in ("out.h5", "separation.h5"):
        assert "is an input" in clean(name, expect=2).stderr


def test_a_request_that_cannot_be_met(tmp_path):
    separate(tmp_path, X)
    for wrong in ("1,4", "0", "2-4", "3-1", "x", "1-99999999999"):
        assert "from 1 to 3" in clean("out.csv", remove=wrong, expect=2).stderr
    assert ".bdf or .h5" in clean("out.flac", expect=2).stderr
    assert "--sample-rate" in clean("out.edf", expect=2).stderr
    assert "not a separation" in icasweep("clean", "recording.h5", "--remove", 1, "-o", "-", expect=2).stderr
    assert sorted(os.listdir()) == ["recording.h5", "separation.h5"]
