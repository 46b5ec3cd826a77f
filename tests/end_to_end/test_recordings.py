"""The readers. What was read shows in the result, since mixing × sources + mean gives it back."""

import ctypes
import ctypes.util
import gzip
import zipfile

import h5py
import numpy as np
import pytest
import xarray
from recordings import (
    annotations,
    mixed_kinds,
    needs_format,
    prepared_samples,
    refusal,
    separate,
    write_edf,
    write_hdf5,
)
from scipy.io import savemat, wavfile

# Three decimals, and values on both sides of 1,000: the spelling that is easiest to misread.
VALUES = np.round(700 * np.random.default_rng(0).laplace(size=(3, 300)), 3)
NAMES = ["Fz", "Cz", "Pz"]


def rows(separator=",", spell=repr, before=lambda _: ""):
    return [before(i) + separator.join(spell(float(x)) for x in sample) for i, sample in enumerate(VALUES.T)]


def with_comma(number):
    return repr(number).replace(".", ",")


def grouped(group, decimal):
    return lambda number: f"{number:,.3f}".translate(str.maketrans({",": group, ".": decimal}))


def write_lines(folder, lines, end="\n"):
    path = folder / "recording.csv"
    path.write_bytes((end.join(lines) + end).encode())
    return path


def replaced(lines, place, line):
    return [*lines[:place], line, *lines[place + 1 :]]


CLEAN = ["Fz,Cz,Pz", *rows()]
NAMED = {
    "clean": CLEAN,
    "byte order mark": ["\ufeffFz,Cz,Pz", *rows()],
    "semicolons": ["Fz;Cz;Pz", *rows(";", with_comma)],
    "sep line": ["sep=;", "Fz;Cz;Pz", *rows(";")],
    "tabs": ["Fz\tCz\tPz", *rows("\t", with_comma)],
    "aligned": ["   Fz     Cz     Pz", *rows(" ", lambda x: f"{x:12.3f}")],
    "spaces and commas": ["Fz Cz Pz", *rows(" ", with_comma)],
    "padded": ["Fz, Cz, Pz", *rows(" , ")],
    "quoted": ['"Fz","Cz","Pz"', *rows(",", lambda x: f'"{with_comma(x)}"')],
    "thousands": ["Fz,Cz,Pz", *rows(",", lambda x: f'"{x:,.3f}"')],
    "german thousands": ["Fz;Cz;Pz", *rows(";", grouped(".", ","))],
    "french thousands": ["Fz;Cz;Pz", *rows(";", grouped("\u202f", ","))],
    "swiss thousands": ["Fz;Cz;Pz", *rows(";", grouped("'", "."))],
    "exponents": ["Fz,Cz,Pz", *rows(",", lambda x: f"{x:+.9E}".replace("E", "D"))],
    "minus signs": ["Fz,Cz,Pz", *rows(",", lambda x: repr(x).replace("-", "−"))],
    "brackets": ["Fz,Cz,Pz", *rows(",", lambda x: f"({-x})" if x < 0 else repr(x))],
    "titles": ["Session 12, visit 3, left side", "Rate,250", ",,", "", *CLEAN],
    "units": ["Fz,Cz,Pz", "uV,uV,(mV)", *rows()],
    "remarks": ["# made on 2024-01-05", "# Fz,Cz,Pz", *rows()[:9], "# pause", *rows()[9:]],
    "empty rows": [*CLEAN[:50], "", ",,", *CLEAN[50:], ",,", ""],
    "trailing separators": [line + ",," for line in CLEAN],
    "empty first column": ["," + line for line in CLEAN],
    "footer": [*CLEAN, "", "End of export"],
    "time": ["Time (s),Fz,Cz,Pz", *rows(before=lambda i: f"{i / 250},")],
    "clock": ["when,Fz,Cz,Pz", *rows(before=lambda i: f"2024-03-01 10:{i // 60:02}:{i % 60:02},")],
    "pandas index": [",Fz,Cz,Pz", *rows(before=lambda i: f"{i},")],
    "R index": ['"Fz" "Cz" "Pz"', *rows(" ", before=lambda i: f'"{i + 1}" ')],
    "labels and status": [
        "stage,Status,Fz,Cz,Pz",
        *rows(before=lambda i: f"resting with both eyes closed in the dark and quiet room,{i % 7 // 6},"),
    ],
    "wrapping counter": ["Packet,Fz,Cz,Pz", *rows(before=lambda i: f"{(i + i // 50) % 16},")],
    "jittered time": ["Zeit,Fz,Cz,Pz", *rows(before=lambda i: f"{i / 250 + i * i % 7 / 2500:.5f},")],
    "numbered markers": ["Marker0,Event 2,Fz,Cz,Pz", *rows(before=lambda i: f"{i % 7 // 6},{i % 11 // 9},")],
    "labels like settings": ["when,Fz,Cz,Pz", *rows(before=lambda i: f"Mon 10:{i % 60:02},")],
    "a title like a signature": ["MATLAB export", *CLEAN],
    "sparse codes": ["code,Fz,Cz,Pz", *rows(before=lambda i: "7," if i == 280 else ",")],
    "a channel in each row": [
        ",".join([name, *map(repr, row.tolist())]) for name, row in zip(NAMES, VALUES, strict=True)
    ],
}
NAMELESS = {
    "bare": rows(),
    "title": ["My recording", *rows("\t")],
    "time": rows(before=lambda i: f"{i / 256:.3f},"),
    "time last": [f"{row},{i / 300:.3f}" for i, row in enumerate(rows())],
    "counter and stamps": [f"{i % 64},{row},{1_700_000_000_000 + 4 * i + i * i % 3}" for i, row in enumerate(rows())],
}


@pytest.mark.parametrize("form", NAMED)
def test_text_as_people_save_it(tmp_path, form):
    result = separate(tmp_path, write_lines(tmp_path, NAMED[form]))
    assert result.channels == NAMES
    np.testing.assert_allclose(result.recording(), VALUES, atol=1e-9)


@pytest.mark.parametrize("form", NAMELESS)
def test_text_without_a_header(tmp_path, form):
    result = separate(tmp_path, write_lines(tmp_path, NAMELESS[form]))
    assert result.channels == ["ch1", "ch2", "ch3"]
    np.testing.assert_allclose(result.recording(), VALUES, atol=1e-9)


def test_a_header_of_numbers_is_no_sample(tmp_path):
    result = separate(tmp_path, write_lines(tmp_path, ["0,1,2", *rows()]))
    np.testing.assert_allclose(result.recording(), VALUES, atol=1e-9)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_counted_across_the_readers_blocks(tmp_path, end):
    lines = [*CLEAN, *rows() * 30]
    result = separate(tmp_path, write_lines(tmp_path, lines, end))
    np.testing.assert_allclose(result.recording(), np.tile(VALUES, 31), atol=1e-9)
    assert "sample 9000 (line 9001, column 2)" in refusal(
        tmp_path, write_lines(tmp_path, replaced(lines, 9000, "1,x,3"), end)
    )


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (replaced(CLEAN, 1, "1.5,x,3"), 'channel Cz, sample 1 (line 2, column 2) is "x"'),
        (replaced(CLEAN, 7, "1.5,2"), "channel Pz, sample 7 (line 8, column 3) is past the end of its line"),
        (replaced(CLEAN, 7, "####,2,3"), "channel Fz, sample 7"),
        (["[Channels]", *(f"Ch{i}={row}" for i, row in enumerate(rows()))], "list of settings"),
        (["[Gains]", *(f"gain{i} = {row}" for i, row in enumerate(rows(" ")))], "list of settings"),
        (replaced(CLEAN, 250, "1,2,3,4"), "line 251 has 4 values"),
        (replaced(CLEAN, 100, "Fz,Cz,Pz"), "line 101 is not a row of numbers"),
        (replaced(NAMED["semicolons"], 250, "1.234;2;3"), "decimal mark"),
        ([*NAMED["clock"], "Mean,1,2,3"], "line 302"),
        ([*NAMED["time"], "Summe,1,2,3"], "line 302"),
        ([*NAMED["labels and status"], "Total,0,1,2,3"], "line 302"),
        ([*NAMED["empty first column"], "Summe,1,2,3"], "line 302"),
        (["Fz,Cz,Pz", *rows(",", with_comma)], "line 1 has 3 names, but the rows have 6 values"),
        (["Fz,Cz,Pz", *(line + " mV" for line in rows())], "channel Pz, sample 1"),
        (["Fz,Cz,Pz"], "no rows of numbers"),
    ],
)
def test_faulty_text_is_refused_with_its_place(tmp_path, lines, message):
    assert message in refusal(tmp_path, write_lines(tmp_path, lines))


def test_the_channels_are_listed_and_notes_go_by_their_names(tmp_path):
    lines = [f"{i % 64},{row},on,{i / 4}" for i, row in enumerate(rows())]
    result = separate(tmp_path, write_lines(tmp_path, lines), "--channels", "3,1")
    np.testing.assert_allclose(result.recording(), VALUES[[2, 0]], atol=1e-9)
    assert "Channels: ch3, ch1\n" in result.said
    assert "a column before the first channel holds times" in result.said
    assert "a column after ch3 holds dates, words or too few numbers" in result.said
    many = separate(tmp_path, np.random.default_rng(0).laplace(size=(40, 500)), "--iterations", 1)
    assert "ch12, (16 more), ch29" in many.said


def test_a_drift_or_a_sawtooth_is_no_counter(tmp_path):
    time = np.arange(300)
    signals = np.array([VALUES[0] + 300 * time, time % 40 / 40, np.cumsum(np.abs(VALUES[2]))])
    np.savetxt(tmp_path / "x.csv", signals.T, delimiter=",")
    np.testing.assert_allclose(separate(tmp_path, tmp_path / "x.csv").recording(), signals, atol=1e-6)


@pytest.mark.parametrize(
    ("remark", "rate"),
    [
        ("%Sample Rate = 250 Hz", 250),
        ("sampling frequency (kHz),1.5", 1500),
        ("# fs: 128", 128),
        ("# Sample rate: 4 ms", None),
        ("# Sample rate: 1,000 Hz", None),
    ],
)
def test_a_rate_in_a_remark(tmp_path, remark, rate):
    assert separate(tmp_path, write_lines(tmp_path, [remark, *CLEAN])).attributes.get("sample_rate") == rate


def test_units_in_text(tmp_path):
    lines = ["time,Fz,Cz,Pz", "ms,uV,-,[mV]", *rows(before=lambda i: f"{4 * i},")]
    result = separate(tmp_path, write_lines(tmp_path, lines))
    assert (result.units, result.attributes["sample_rate"]) == (["uV", "", "mV"], 250)
    assert separate(tmp_path, write_lines(tmp_path, ["Fz (uV),Cz (left),Pz [mV]", *rows()])).units == ["uV", "", "mV"]


@pytest.mark.parametrize("gap", ["", "NaN", "-inf", "NA", "#N/A", "null"])
def test_a_sweep_leaves_out_the_samples_of_text_that_have_a_gap(tmp_path, gap):
    gaps = {0: f"{gap},2,3", 7: f"1,2,{gap}", 250: f"1,{gap},3"}
    whole, _ = prepared_samples(tmp_path, write_lines(tmp_path, [x for i, x in enumerate(rows()) if i not in gaps]))
    found, said = prepared_samples(tmp_path, write_lines(tmp_path, [gaps.get(i, x) for i, x in enumerate(rows())]))
    assert found == whole
    assert "missing value are left out: 3 of 300" in said


def test_a_channel_that_starts_late_is_a_channel(tmp_path):
    late = [row.rsplit(",", 1)[0] + "," for row in rows()]
    found, _ = prepared_samples(tmp_path, write_lines(tmp_path, ["Fz,Cz,Pz", *late, *rows() * 2]))
    assert (found["channels"], found["samples"]) == (NAMES, 600)


@pytest.mark.parametrize("encoding", [{"_FillValue": -9999.9}, {"_FillValue": None, "missing_value": 1e20}])
def test_netcdf_marks_of_a_gap(tmp_path, encoding):
    values = VALUES.astype("f4")
    whole, _ = prepared_samples(tmp_path, write_hdf5(tmp_path / "whole.h5", np.delete(values, 5, axis=1)))
    values[1, 5] = np.nan
    xarray.Dataset({"v": (("channel", "time"), values)}).to_netcdf(tmp_path / "x.nc", encoding={"v": encoding})
    assert prepared_samples(tmp_path, tmp_path / "x.nc")[0] == whole


def test_packed_netcdf_is_read_as_xarray_reads_it(tmp_path):
    encoding = {"v": {"dtype": "i2", "scale_factor": 0.25, "add_offset": 20.0, "_FillValue": -32768}}
    xarray.Dataset({"v": (("channel", "time"), VALUES, {"units": "K"})}).to_netcdf(tmp_path / "x.nc", encoding=encoding)
    result = separate(tmp_path, tmp_path / "x.nc")
    np.testing.assert_allclose(result.recording(), xarray.load_dataset(tmp_path / "x.nc").v, atol=1e-9)
    assert result.units == ["K"] * 3


@pytest.mark.parametrize("size", [1024, 65536])
def test_hdf5_after_a_user_block(tmp_path, size):
    with h5py.File(tmp_path / "x.h5", "w", userblock_size=size) as file:
        file["x"] = VALUES
    np.testing.assert_allclose(separate(tmp_path, tmp_path / "x.h5").recording(), VALUES, atol=1e-9)


def test_an_hdf5_filter_that_is_lacking_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("HDF5_PLUGIN_PATH", str(tmp_path))
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file.create_dataset("x", data=np.round(VALUES), compression="lzf")
    assert "the filter lzf" in refusal(tmp_path, tmp_path / "x.h5")


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("sheet", "\n".join(CLEAN))


def holding(content):
    return lambda path: path.write_bytes(content)


RAW = holding(VALUES.astype("i2").tobytes())
FOREIGN = {
    "x.mat": (lambda path: savemat(path, {"data": VALUES, "times": VALUES[0]}), "MATLAB 5", "scipy.io.loadmat"),
    "x.set": (lambda path: savemat(path, {"data": VALUES}, appendmat=False), "EEGLAB", 'x.set"))'),
    "x.fdt": (RAW, "EEGLAB", 'x.set"))'),
    "x.vhdr": (holding(b"Brain Vision Data Exchange Header File\n1,2\n3,4\n"), "BrainVision", "icasweep.mne.fit"),
    "x.eeg": (RAW, "BrainVision", 'x.vhdr"))'),
    "x.fif": (holding(bytes([0, 0, 0, 100, 0, 0, 0, 31]) * 9), "FIF", "mne.io.read_raw"),
    "x.gdf": (holding(b"GDF 2.20" + bytes(300)), "GDF", "mne.io.read_raw"),
    "x.npy": (lambda path: np.save(path, VALUES), "NumPy", "numpy.load"),
    "x.npz": (lambda path: np.savez(path, VALUES), "NumPy", "fit_transform"),
    "x.xlsx": (write_zip, "workbook", "pandas.read_excel"),
    "x.zip": (write_zip, "zip archive", "unpack"),
    "x.csv.gz": (holding(gzip.compress(b"1,2\n3,4\n")), "gzip", "unpack"),
    "x.hea": (holding(b"x 2 1000 300\nx.dat 16 200 16 0\nx.dat 16 200 12 1\n"), "WFDB", "wfdb.rdsamp"),
    "x.vox": (RAW, "not recognised", "UTF-8"),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_a_format_that_is_not_read_is_named_with_the_way_in(tmp_path, name):
    write, format_name, way_in = FOREIGN[name]
    write(tmp_path / name)
    message = refusal(tmp_path, tmp_path / name)
    assert format_name in message and way_in in message


@pytest.mark.parametrize("name", ["x.dat", "x.eeg", "x.wav", "x"])
def test_a_table_is_read_under_another_formats_name(tmp_path, name):
    assert separate(tmp_path, write_lines(tmp_path, CLEAN).rename(tmp_path / name)).channels == NAMES


def test_a_doubtful_mark_is_asked_about(tmp_path):
    path = write_lines(tmp_path, rows(";", lambda x: f"{round(x):,}"))
    assert "--decimal" in refusal(tmp_path, path)
    np.testing.assert_allclose(separate(tmp_path, path, "--decimal", ".").recording(), np.round(VALUES), atol=1e-9)


def test_other_encodings_are_not_guessed_at(tmp_path):
    path = tmp_path / "recording.csv"
    path.write_text("\n".join(CLEAN), encoding="utf-16")
    assert "UTF-8" in refusal(tmp_path, path)
    path.write_text("\n".join(["µV,b,c", *rows()]), encoding="latin-1")
    assert separate(tmp_path, path).channels == ["\ufffdV", "b", "c"]


def test_channels_are_chosen_by_name_number_or_range(tmp_path):
    path = write_lines(tmp_path, replaced(NAMED["time"], 9, "0.032,broken," + ",".join(map(str, VALUES[1:, 8]))))
    for choice, places in (("pz,Cz", [2, 1]), ("2-3", [1, 2])):
        result = separate(tmp_path, path, "--channels", choice)
        np.testing.assert_allclose(result.recording(), VALUES[places], atol=1e-9)
    assert result.attributes["sample_rate"] == pytest.approx(250)
    assert "from 1 to 3" in refusal(tmp_path, path, "--channels", "2-4")
    assert "no channel" in refusal(tmp_path, path, "--channels", "Oz,Cz")
    assert "twice" in refusal(tmp_path, path, "--channels", "Cz,2")


def test_hdf5_datasets(tmp_path):
    path = tmp_path / "study.h5"
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("run/eeg", data=np.tile(VALUES, 20).astype(">i4"), compression="gzip").attrs["sfreq"] = 250
        file["run/channels"] = NAMES
    result = separate(tmp_path, path)
    assert (result.channels, result.attributes["sample_rate"]) == (NAMES, 250)
    np.testing.assert_allclose(result.recording(), np.tile(np.trunc(VALUES), 20), atol=1e-9)
    with h5py.File(path, "a") as file:
        file["other"] = VALUES.T
    assert "other, run/eeg" in refusal(tmp_path, path)
    result = separate(tmp_path, path, "--dataset", "other", "--channels", "3,1")
    np.testing.assert_allclose(result.recording(), VALUES[[2, 0]], atol=1e-9)


@needs_format("WAV")
def test_wav(tmp_path):
    wavfile.write(tmp_path / "sound.wav", 8000, VALUES.T.astype(np.int16))
    result = separate(tmp_path, tmp_path / "sound.wav")
    assert result.attributes["sample_rate"] == 8000
    np.testing.assert_allclose(result.recording(), np.trunc(VALUES) / 32768, atol=1e-12)


@pytest.mark.parametrize("width", [2, 3])
def test_edf_and_bdf(tmp_path, width):
    counts = np.trunc(VALUES)
    signals = [("Fz", counts[0]), ("Status", np.arange(300) % 2), ("Cz", counts[1]), ("Cz", counts[2])]
    result = separate(tmp_path, write_edf(tmp_path / "x.edf", signals, width))
    assert (result.channels, result.attributes["sample_rate"]) == (["Fz", "Cz-1", "Cz-2"], 200)
    np.testing.assert_allclose(result.recording(), 2 * counts + 10, atol=1e-8)

    long = separate(
        tmp_path, write_edf(tmp_path / "x.edf", [(str(i), np.tile(counts[i], 600)) for i in range(2)], width, 90)
    )
    np.testing.assert_allclose(long.recording(), 2 * np.tile(counts[:2], 600) + 10, atol=1e-8)

    path = write_edf(tmp_path / "x.edf", [("Breath", counts[0, :90]), *signals], width)
    assert "60 Hz: Breath; 200 Hz: Fz, Cz-1, Cz-2" in refusal(tmp_path, path)
    result = separate(tmp_path, path, "--channels", "Cz-2,Fz")
    np.testing.assert_allclose(result.recording(), 2 * counts[[2, 0]] + 10, atol=1e-8)


COUNTS = np.trunc(VALUES)
EDF_SIGNALS = list(zip(NAMES, COUNTS, strict=True))


def patched(path, place, text):
    content = path.read_bytes()
    path.write_bytes(content[:place] + text + content[place + len(text) :])
    return path


def cut(path, size):
    path.write_bytes(path.read_bytes()[:size])
    return path


# How to write the file, its whole samples, and the note on it.
UNTIDY_EDF = {
    "NUL padding": (lambda path: write_edf(path, EDF_SIGNALS, pad=b"\0"), 300, None),
    "decimal comma": (lambda path: patched(write_edf(path, EDF_SIGNALS), 244, b"0,5"), 300, None),
    "odd date": (lambda path: patched(write_edf(path, EDF_SIGNALS), 88, b"Startdate 1.4.2018".ljust(88)), 300, None),
    "unknown count": (lambda path: patched(write_edf(path, EDF_SIGNALS), 236, b"-1"), 300, None),
    "stale count": (lambda path: patched(write_edf(path, EDF_SIGNALS), 236, b"1"), 300, "counts 1 records; the 3"),
    "cut record": (lambda path: cut(write_edf(path, EDF_SIGNALS), -10), 200, "a cut one"),
    "dummy": (lambda path: write_edf(path, [("-", np.zeros(6), (0, 0)), *EDF_SIGNALS]), 300, "- has no range"),
    "many annotations": (
        lambda path: write_edf(path, [*EDF_SIGNALS, annotations(np.arange(300) / 2)], records=300, variant="EDF+D"),
        300,
        None,
    ),
    "gap": (
        lambda path: write_edf(path, [annotations([0, 0.5, 7]), *EDF_SIGNALS], variant="EDF+D"),
        300,
        "1 gap in time, the first after sample 200",
    ),
}


@pytest.mark.parametrize("form", UNTIDY_EDF)
def test_edf_as_recorders_leave_it(tmp_path, form):
    write, samples, note = UNTIDY_EDF[form]
    result = separate(tmp_path, write(tmp_path / "x.edf"))
    assert (result.channels, result.units) == (NAMES, ["µV"] * 3)
    np.testing.assert_allclose(result.recording(), 2 * COUNTS[:, :samples] + 10, atol=1e-8)
    assert note in result.said if note else "note:" not in result.said


@pytest.mark.parametrize(
    ("place", "text", "message"),
    [(252, b"9999", "damaged"), (184, b"x", "damaged"), (904, b"-5 ", "signal 1"), (904, b"99999999", "truncated")],
)
def test_a_damaged_edf_header_is_refused(tmp_path, place, text, message):
    assert message in refusal(tmp_path, patched(write_edf(tmp_path / "x.edf", EDF_SIGNALS), place, text))


def test_a_dataset_behind_a_link_to_another_file_is_read_from_there(tmp_path):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["group/x"] = VALUES
    with h5py.File(tmp_path / "top.h5", "w") as file:
        file["decoy"] = np.random.default_rng(1).normal(size=5000)
        file["linked"] = h5py.ExternalLink("other.h5", "group")
    result = separate(tmp_path, tmp_path / "top.h5", "--dataset", "linked/x")
    np.testing.assert_allclose(result.recording(), VALUES, atol=1e-8)


@needs_format("WAV")
def test_a_truncated_wav_is_refused(tmp_path):
    path = tmp_path / "cut.wav"
    wavfile.write(path, 8000, VALUES.T.astype("i2"))
    path.write_bytes(path.read_bytes()[:1000])
    assert "truncated" in refusal(tmp_path, path)


@needs_format("FLAC")
@pytest.mark.parametrize("states_its_length", [True, False])
def test_flac(tmp_path, states_its_length):
    path, frames = tmp_path / "x.flac", np.ascontiguousarray(VALUES.T, "i2")
    sndfile = ctypes.CDLL(ctypes.util.find_library("sndfile"))
    sndfile.sf_open.restype = ctypes.c_void_p
    info = (ctypes.c_int32 * 8)(0, 0, 8000, 3, 0x170002)  # frames, rate, channels, 16-bit FLAC
    sound = ctypes.c_void_p(sndfile.sf_open(bytes(path), 0x20, info))
    sndfile.sf_writef_short(sound, ctypes.c_void_p(frames.ctypes.data), ctypes.c_int64(len(frames)))
    sndfile.sf_close(sound)
    if not states_its_length:
        path.write_bytes(path.read_bytes()[:22] + bytes(4) + path.read_bytes()[26:])
    np.testing.assert_allclose(separate(tmp_path, path).recording(), frames.T / 32768, atol=1e-12)


def test_a_run_of_empty_cells_is_a_gap_and_a_few_are_spacing(tmp_path):
    x = mixed_kinds(3, 1000)[1]
    rows = [",".join(map(str, sample)) for sample in x.T]
    (tmp_path / "x.csv").write_text(
        "\n".join(["a,b,c", *rows[:300], ",,", *rows[300:600], *[",,"] * 50, *rows[650:], ",,"])
    )
    result = separate(tmp_path, tmp_path / "x.csv")
    x[:, 600:650] = np.nan
    np.testing.assert_allclose(result.recording(), x, atol=1e-12)
    assert "as above line 303, are skipped" in result.said


@pytest.mark.parametrize("fault", ["a pause", "a restart", "jitter", "a missing time"])
def test_untidy_times_are_no_channel_and_give_the_rate(tmp_path, fault):
    count = np.arange(3000)
    times = {
        "a pause": 4 * count + 3.6e6 * (count > 1000),
        "a restart": 4 * (count % 500),
        "jitter": 4 * count + np.random.default_rng(0).uniform(-3, 3, 3000),
        "a missing time": np.where(count == 0, np.nan, 4 * count),
    }[fault]
    table = np.vstack([times, mixed_kinds(2, 3000)[1]]).T
    np.savetxt(tmp_path / "x.csv", table, delimiter=",", header="Timestamp (ms),a,b", comments="")
    result = separate(tmp_path, tmp_path / "x.csv")
    assert result.channels == ["a", "b"]
    assert result.attributes["sample_rate"] == pytest.approx(250, rel=1e-3)
