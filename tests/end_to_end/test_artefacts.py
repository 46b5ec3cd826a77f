"""Recordings with glitches, gaps, clipping and drift; and true sources that only look like those."""

import numpy as np
import pytest
import xarray
from harness import icasweep
from recordings import amari_index, mixed_kinds, needs_format, refusal, separate, write_hdf5
from scipy import signal
from scipy.io import wavfile

COUNT = 20_000
TIME = np.arange(COUNT) / COUNT
MISSING, FLAT, CLIPPED, OUTLIER = 1, 2, 3, 4
AS_THEY_ARE = ("--keep-artefacts", "--high-pass", 0)


def error_of(result, mixing):
    transfer = result.unmixing @ mixing
    return amari_index(transfer / np.linalg.norm(transfer, axis=1, keepdims=True))


def with_artefact(name, seed):
    mixing, x = mixed_kinds(6, COUNT, seed)
    random, deviations = np.random.default_rng([seed, 1]), x.std(axis=1, keepdims=True)
    places = random.choice(COUNT, 200, replace=False)
    if name == "a glitch":
        x[seed % 6, places[0]] = 30 * deviations[seed % 6, 0]
    elif name == "garbage":
        x[seed % 6, places[:3]] = [1e30, -1e12, 1e4]
    elif name == "many glitches":
        x[:, places] += 10 * deviations * random.normal(size=(6, 200))
    elif name == "zeros after an offset":
        x += 50
        x[:, -20:] = 0
    elif name == "a stretch of zeros":
        x[:, 5000:11_000] = 0
    elif name == "scattered zeros":
        x[:, random.random(COUNT) < 0.3] = 0
    elif name == "frozen stretches":
        for first in places[:8]:
            x[:, first : first + 600] = x[:, [first]]
    elif name == "a channel drops out":
        x[1, 4000:4600], x[3, 9000:9100] = -9999, 0
    elif name == "an amplifier settles":
        x += 50 * deviations * random.normal(size=(6, 1)) * np.exp(-np.arange(COUNT) / 30)
    elif name == "a linear drift":
        x += 5 * deviations * random.normal(size=(6, 1)) * TIME
    elif name == "a wander in each channel":
        x += 30 * deviations * np.sin(random.uniform(2, 12, (6, 1)) * TIME + random.uniform(0, 6, (6, 1)))
    elif name == "all at once":
        x += 50 + 10 * deviations * random.normal(size=(6, 1)) * TIME
        x[0, 100], x[2, 9000], x[:, 3000:5000] = 3000, np.nan, 0
    return mixing, x


@pytest.mark.parametrize("seed", [101, 102, 103])
@pytest.mark.parametrize(
    "name",
    ["a glitch", "garbage", "many glitches", "zeros after an offset", "a stretch of zeros", "scattered zeros"]
    + ["frozen stretches", "a channel drops out", "an amplifier settles"]
    + ["a linear drift", "a wander in each channel", "all at once"],
)
def test_an_artefact_does_not_spoil_the_separation(tmp_path, name, seed):
    mixing, x = with_artefact(name, seed)
    result = separate(tmp_path, x)
    assert error_of(result, mixing) < 0.02
    np.testing.assert_allclose(result.sources, result.unmixing @ (x - result.mean[:, None]), rtol=1e-9, atol=1e-9)
    sound = result.sources[:, result.left_out == 0]
    np.testing.assert_allclose([sound.mean(axis=1), sound.var(axis=1) - 1], 0, atol=1e-9)
    np.testing.assert_allclose(result.unmixing @ result.mixing, np.eye(6), atol=1e-9)


def test_what_is_left_out_is_said_and_can_be_kept(tmp_path):
    mixing, x = with_artefact("all at once", 1)
    result = separate(tmp_path, x, "--sample-rate", 500)
    expected = np.zeros(COUNT)
    expected[100], expected[9000], expected[3000:5000] = OUTLIER, MISSING, FLAT
    assert np.array_equal(result.left_out, expected)
    for words in ("sources are NaN: 9001", "stand still: 3001-5000", "outside the others: 101", "high-passed at 1 Hz"):
        assert words in result.said
    assert result.attributes["high_pass"] == 1
    kept = separate(tmp_path, x, *AS_THEY_ARE)
    assert list(np.flatnonzero(kept.left_out)) == [9000] and error_of(kept, mixing) > 0.1


def true_sources(name, random):
    sources = mixed_kinds(6, COUNT, random.integers(1000))
    sources = np.linalg.solve(*sources)
    chances = random.random((6, COUNT))
    if name == "heavy tails":
        return random.standard_t(2.5, (6, COUNT))
    if name == "spikes on a floor":
        sources[:3] = (chances[:3] < 0.002) * random.choice([-1, 1], (3, COUNT)) + 0.02 * random.normal(size=(3, COUNT))
    elif name == "heartbeats":
        for row, period in enumerate((211, 137)):
            sources[row] = np.exp(-(((np.arange(COUNT) % period - 50) / 2.5) ** 2)) + 0.01 * random.normal(size=COUNT)
    elif name == "mostly silent":
        return (chances[:2] < 0.15) * random.uniform(-1, 1, (2, COUNT))
    elif name == "counts":
        return random.poisson(0.3, (6, COUNT))
    elif name == "rare events":
        return chances[:, :2000] < 0.1
    elif name == "rectified":
        return random.normal(size=(2, 2000)).clip(0)
    elif name == "square waves":
        return np.array([np.sin(turns * TIME) > 0 for turns in (195, 295, 710)], float)
    elif name == "slow":
        sources[:3] = np.sin(21 * TIME), signal.sawtooth(44 * TIME), signal.square(31 * TIME + 1)
    elif name == "a ramp":
        sources[0] = TIME
    return sources


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(
    "name",
    ["plain", "heavy tails", "spikes on a floor", "heartbeats", "mostly silent", "square waves", "slow", "a ramp"]
    + ["counts", "rare events", "rectified"],
)
def test_true_sources_are_fitted_as_they_are(tmp_path, name, seed):
    random = np.random.default_rng(seed)
    sources = true_sources(name, random)
    x = np.round(random.normal(size=(len(sources),) * 2) @ (sources / sources.std(axis=1, keepdims=True)), 4)
    result = separate(tmp_path, x)
    assert not result.left_out.any() and "clipped" not in result.said
    assert np.array_equal(result.unmixing, separate(tmp_path, x, *AS_THEY_ARE).unmixing)


def test_a_clipped_channel_is_named_and_its_clipped_samples_are_left_out(tmp_path):
    mixing, x = mixed_kinds(6, COUNT, 4)
    limit = 2.2 * x[3].std()
    x[3] = x[3].clip(-limit, limit)
    result = separate(tmp_path, x)
    assert "warning: channel ch4 is clipped" in result.said
    assert np.array_equal(result.left_out, CLIPPED * (np.abs(x[3]) == limit))
    assert error_of(result, mixing) < 0.6 * error_of(separate(tmp_path, x, *AS_THEY_ARE), mixing)


def test_rounded_and_periodic_signals_are_not_taken_for_clipped(tmp_path):
    phase = 2 * np.pi * np.arange(COUNT)
    x = np.round([1000 * np.sin(phase / 977.3), 100 * np.sin(phase / 20), 500 * signal.sawtooth(phase / 125)])
    assert "clipped" not in separate(tmp_path, x).said


def test_the_filter_halves_the_power_at_its_cut_off_and_keeps_the_rank(tmp_path):
    tones = np.sin(2 * np.pi * np.outer([2, 41], np.arange(COUNT) / 1000))
    x = np.round(3000 * np.array([[1, 0.5], [0.3, 1], [0.7, -0.4]]) @ tones)
    result = separate(tmp_path, x, "--sample-rate", 1000, "--high-pass", 2)
    assert result.attributes["rank"] == 2
    # The fit's outputs have variance 1 after the filter, and `scale` gives their deviation before it.
    np.testing.assert_allclose(np.sort(result.scale**2), [1, 2], rtol=0.03)
    assert "needs --sample-rate" in refusal(tmp_path, x, "--high-pass", 1)
    assert "from 0 to 200" in refusal(tmp_path, x, "--sample-rate", 1000, "--high-pass", 600)


@pytest.mark.parametrize("gap", [np.nan, np.inf])
def test_missing_values_cost_only_their_own_samples(tmp_path, gap):
    mixing, x = mixed_kinds(3, 3000, 5)
    whole = separate(tmp_path, np.delete(x, [7, *range(500, 540)], axis=1))
    x = np.vstack([x, np.where(np.arange(3000) % 3, gap, 1.5 * np.arange(3000) % 7)])
    x[1, 7] = x[:, 500:540] = gap
    result = separate(tmp_path, x)
    assert "ch4 is mostly missing" in result.said and "41 samples with a missing value" in result.said
    assert list(np.flatnonzero(np.isnan(result.sources).all(axis=0))) == [7, *range(500, 540)]
    np.testing.assert_allclose(result.sources[:, result.left_out == 0], whole.sources, atol=1e-5)
    assert np.isnan(result.mean[3]) and not result.unmixing[:, 3].any()
    icasweep("report", result.path)


def test_too_many_gaps_are_refused_with_the_way_out(tmp_path):
    x = mixed_kinds(3, 3000)[1]
    x[np.arange(3000) % 3, np.arange(3000)] = np.nan
    assert "have a value in every channel" in refusal(tmp_path, x)


def test_a_fill_value_is_a_gap(tmp_path):
    x = mixed_kinds(3, 3000)[1]
    x[1, 20:30] = np.nan
    xarray.DataArray(x, name="x").to_netcdf(tmp_path / "x.nc", encoding={"x": {"_FillValue": -9999}})
    assert np.array_equal(separate(tmp_path, tmp_path / "x.nc").unmixing, separate(tmp_path, x).unmixing)


@needs_format("WAV")
@pytest.mark.parametrize("name", ["all at once", "garbage"])
def test_every_output_is_written_again_and_cleaned(tmp_path, name):
    x = with_artefact(name, 2)[1]
    recording = write_hdf5(tmp_path / "x.h5", x)
    options = ["-o", "out.h5", "--csv", "out.csv", "--wav", "out", "--sample-rate", 250]
    for threads in (1, 3):
        icasweep("separate", recording, *options, "--threads", threads, cwd=tmp_path)
        table = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1).T
        assert np.array_equal(table, separate(tmp_path, recording, "--sample-rate", 250).sources, equal_nan=True)
    assert np.isfinite(wavfile.read(tmp_path / "out/component_1.wav")[1]).all()
    icasweep("clean", "out.h5", "--remove", 2, "-o", "clean.h5", cwd=tmp_path)
    fit = xarray.load_dataset(tmp_path / "out.h5")
    expected = x - np.outer(fit.mixing[:, 1], fit.sources[1].where(fit.left_out == 0, 0))
    np.testing.assert_allclose(xarray.load_dataset(tmp_path / "clean.h5").signals, expected, rtol=1e-9, atol=1e-9)


def test_restarts_agree_on_true_sources_and_not_on_gaussian_ones(tmp_path):
    random = np.random.default_rng(6)
    sources = np.vstack([random.laplace(size=(3, 5000)), random.normal(size=(7, 5000))])
    x = random.normal(size=(10, 10)) @ sources
    result = separate(tmp_path, x, "--restarts", 8)
    is_true = result.kurtosis > 2
    assert is_true.sum() == 3 and result.agreement[is_true].min() > 0.95
    assert result.agreement[~is_true].mean() < 0.85
    assert f"across 8 restarts: {result.agreement[0]:.2f}, " in result.said
    alone = separate(tmp_path, x)
    assert np.array_equal(alone.sources, result.sources) and not hasattr(alone, "agreement")
