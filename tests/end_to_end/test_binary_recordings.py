"""Recordings as HDF5, EDF and audio, and the formats that are refused by name."""

import ctypes
import ctypes.util
import gzip
import zipfile

import h5py
import numpy as np
import pytest
import xarray
from recordings import (
    NAMES,
    VALUES,
    annotations,
    needs_format,
    prepared_samples,
    refusal,
    separate,
    write_edf,
    write_hdf5,
)
from scipy.io import savemat, wavfile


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


@pytest.mark.parametrize("name", ["absent", "run", "run/channels", "spectrum"])
def test_a_dataset_must_hold_real_numbers(tmp_path, name):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file["run/eeg"], file["run/channels"], file["spectrum"] = VALUES, NAMES, np.fft.fft(VALUES)
    message = refusal(tmp_path, tmp_path / "x.h5", "--dataset", name)
    assert f'no dataset "{name}" of real numbers; choose one of these with --dataset: run/eeg' in message


@pytest.mark.parametrize("shape", [(), (2, 3, 50), (0, 50)])
def test_a_dataset_of_another_shape_is_refused(tmp_path, shape):
    message = refusal(tmp_path, write_hdf5(tmp_path / "x.h5", np.ones(shape)), "--dataset", "signals")
    assert f"has the shape {shape}" in message


def test_a_recording_must_be_a_file_that_holds_something(tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "folder").mkdir()
    for name, cause in (("absent", "does not exist"), ("empty", "is empty"), ("folder", "is a folder")):
        assert f"{name} {cause}" in refusal(tmp_path, tmp_path / name)


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_some_channels_of_a_long_dataset(tmp_path, turn):
    values = np.tile(VALUES, 1300)  # more than one block of the reader, either way round
    result = separate(tmp_path, turn(values), "--channels", "3,1", "--iterations", 1)
    np.testing.assert_allclose(result.recording(), values[[2, 0]], atol=1e-8)


def test_a_dataset_behind_a_link_to_another_file_is_read_from_there(tmp_path):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["group/x"] = VALUES
    with h5py.File(tmp_path / "top.h5", "w") as file:
        file["decoy"] = np.random.default_rng(1).normal(size=5000)
        file["linked"] = h5py.ExternalLink("other.h5", "group")
    result = separate(tmp_path, tmp_path / "top.h5", "--dataset", "linked/x")
    np.testing.assert_allclose(result.recording(), VALUES, atol=1e-8)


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


@needs_format("WAV")
def test_wav(tmp_path):
    wavfile.write(tmp_path / "sound.wav", 8000, VALUES.T.astype(np.int16))
    result = separate(tmp_path, tmp_path / "sound.wav")
    assert result.attributes["sample_rate"] == 8000
    np.testing.assert_allclose(result.recording(), np.trunc(VALUES) / 32768, atol=1e-12)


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


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("sheet", "1,2\n3,4\n")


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
