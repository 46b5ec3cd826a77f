"""The separation itself: the faults that users of other ICA tools have met, the options, and the outputs."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
import xarray
from harness import IS_SANITIZED, PROGRAM, icasweep, run_sweep
from recordings import MIXING, amari_index, mixed_kinds, needs_format, refusal, separate, two_laplace, write_hdf5
from scipy.io import wavfile
from scipy.stats import kurtosis

B = two_laplace()
# Sampling error alone gives an Amari index of about 1/√samples.
NOISE_OF_B = 2 / np.sqrt(2000)


def relative_gradient(result, score="extended", whiteness=True):
    y = result.scale[:, None] * result.sources
    scores = {"extended": y + result.sign[:, None] * np.tanh(y), "tanh": np.tanh(y), "logistic": np.tanh(y / 2)}
    f = scores.get(score, y**3)
    excess = f @ y.T - y @ f.T + y @ y.T if whiteness else f @ y.T
    return np.abs(excess / y.shape[1] - np.eye(len(y))).max()


def test_the_file_opens_in_xarray_and_its_parts_agree(tmp_path):
    result = separate(tmp_path, B)
    with xarray.open_dataset(result.path) as data:
        assert data.sources.dims == ("component", "sample")
        assert data.unmixing.dims == ("component", "channel") == data.mixing.dims[::-1]
        assert list(data["mean"].channel) == ["ch1", "ch2"]
        assert list(data.unit) == ["", ""]
    assert amari_index(result.unmixing @ MIXING) < NOISE_OF_B
    np.testing.assert_allclose(result.unmixing @ (B - result.mean[:, None]), result.sources, atol=1e-12)
    np.testing.assert_allclose(result.recording(), B, atol=1e-12)
    np.testing.assert_allclose(result.sources.var(axis=1), 1)
    np.testing.assert_allclose(result.kurtosis, kurtosis(result.sources, axis=1))
    assert "warning" not in result.said


@pytest.mark.parametrize("precision", [np.float64, np.float32])
def test_a_derived_channel_lowers_the_rank(tmp_path, precision):
    recording = np.vstack([B, -B.sum(axis=0)]).astype(precision)
    result = separate(tmp_path, recording)
    assert "rank 2" in result.said
    assert result.sources.shape == (2, 2000)
    np.testing.assert_allclose(result.recording(), recording, atol=1e-5)


def test_a_converters_rounding_is_no_source_but_a_faint_source_is(tmp_path):
    counts = np.round(300 * np.vstack([B, B.mean(axis=0)]))
    assert len(separate(tmp_path, counts * [[0.37], [1e-6], [5]]).sources) == 2
    # This third source is fainter than that rounding was.
    mixing = np.array([[1, 0.5, 0], [0.3, 1, 0], [0.65, 0.75, 1e-4]])
    result = separate(tmp_path, mixing @ np.random.default_rng(1).laplace(size=(3, 2000)))
    assert amari_index(result.unmixing @ mixing) < NOISE_OF_B
    assert relative_gradient(result) == pytest.approx(result.attributes["final_gradient"], abs=1e-10)


@pytest.mark.parametrize("changed", [B * 1e-13, B + 1e7, B * [[1e-200], [1e200]], B[::-1]])
def test_units_offsets_and_channel_order_do_not_change_the_sources(tmp_path, changed):
    np.testing.assert_allclose(separate(tmp_path, changed).sources, separate(tmp_path, B).sources, atol=1e-4)


def test_a_constant_channel_is_named_and_left_out(tmp_path):
    recording = np.vstack([B[0], np.full(2000, 0.1), B[1]])
    result = separate(tmp_path, recording)
    assert "ch2 is constant" in result.said
    assert "have rank" not in result.said
    assert not result.unmixing[:, 1].any()
    np.testing.assert_allclose(result.recording(), recording, atol=1e-12)
    np.testing.assert_allclose(result.sources, separate(tmp_path, B).sources, atol=1e-4)


def test_200_channels_of_2_samples_are_read_transposed(tmp_path):
    short = two_laplace(200)
    np.savetxt(tmp_path / "rows.csv", short, delimiter=",")
    for recording in (short.T, tmp_path / "rows.csv"):
        result = separate(tmp_path, recording)
        assert "transposed" in result.said
        np.testing.assert_allclose(result.recording(), short, atol=1e-12)
    np.savetxt(tmp_path / "named.csv", short, delimiter=",", header=",".join(f"c{i}" for i in range(200)))
    assert "transposed" in refusal(tmp_path, tmp_path / "named.csv")


@pytest.mark.parametrize("channels", [2, 3, 9, 17, 33])
def test_a_mix_of_kinds_is_separated_in_one_order_whatever_the_seed(tmp_path, channels):
    mixing, recording = mixed_kinds(channels, 20_000, seed=channels)
    result = separate(tmp_path, recording)
    assert amari_index(result.unmixing @ mixing) < 2 / np.sqrt(20_000)
    assert result.score_suits.all()
    assert np.array_equal(result.sign, np.sign(result.kurtosis))
    assert np.all(np.diff(result.variance_share) <= 0)
    other = separate(tmp_path, recording, "--seed", 2, "--initial", "random")
    np.testing.assert_allclose(other.sources, result.sources, atol=1e-3)


def test_the_refinement_separates_even_when_the_search_did_nothing(tmp_path):
    mixing, recording = mixed_kinds(48, 15_000)
    result = separate(
        tmp_path, recording, "--kick-size", 0, "--step-size", 1e-9, "--batch-size", 1, "--iterations", 600
    )
    assert amari_index(result.unmixing @ mixing) < 2 / np.sqrt(15_000)


def test_a_score_that_does_not_suit_the_outputs_is_flagged(tmp_path):
    uniform = MIXING @ np.random.default_rng(0).uniform(-1, 1, (2, 2000))
    assert amari_index(separate(tmp_path, uniform).unmixing @ MIXING) < NOISE_OF_B
    for recording, score in ((uniform, "tanh"), (uniform, "logistic"), (B, "cubic")):
        result = separate(tmp_path, recording, "--nonlinearity", score)
        assert f"the {score} score does not suit components 1, 2" in result.said
        assert not result.score_suits.any()
    assert separate(tmp_path, uniform, "--nonlinearity", "cubic").score_suits.all()


def test_gaussian_sources_are_flagged(tmp_path):
    assert "nearly Gaussian" in separate(tmp_path, MIXING @ np.random.default_rng(0).normal(size=(2, 5000))).said


@pytest.mark.parametrize(
    "options", [("--step-size", 50, "--kick-size", 0), ("--step_size", 1e30, "--kick", "additive")]
)
def test_a_step_that_blows_up_restarts_smaller(tmp_path, options):
    result = separate(tmp_path, B, *options)
    assert result.attributes["restarts"] > 0
    assert "restart" in result.said
    assert result.attributes["converged"]
    assert amari_index(result.unmixing @ MIXING) < NOISE_OF_B


@pytest.mark.parametrize("limit", [1, 3])
def test_the_iteration_limit_is_told_with_the_true_count_and_gradient(tmp_path, limit):
    result = separate(tmp_path, mixed_kinds(8, 5000)[1], "--iterations", limit)
    assert f"Not converged: stopped at the limit of {limit} iteration" in result.said
    assert (result.attributes["converged"], result.attributes["iterations"]) == (0, limit)
    assert relative_gradient(result) == pytest.approx(result.attributes["final_gradient"])


def test_a_tolerance_below_rounding_is_not_called_convergence(tmp_path):
    result = separate(tmp_path, B, "--tolerance", 1e-30)
    assert "Not converged" in result.said
    assert relative_gradient(result) < 1e-12


@pytest.mark.parametrize("whiteness", [False, True])
@pytest.mark.parametrize("score", ["extended", "tanh", "logistic", "cubic"])
def test_dependent_sources_converge_by_the_gradient_on_all_samples(tmp_path, score, whiteness):
    random = np.random.default_rng(3)
    # More sources than channels, which swell and fade together.
    sources = random.laplace(size=(9, 6000)) * np.exp(np.sin(np.arange(6000) / 200))
    recording = random.normal(size=(6, 9)) @ sources
    result = separate(tmp_path, recording, "--nonlinearity", score, f"--whiteness={str(whiteness).lower()}")
    gradient = relative_gradient(result, score, whiteness)
    assert result.attributes["converged"]
    assert gradient <= 1e-6
    assert gradient == pytest.approx(result.attributes["final_gradient"], abs=1e-11)


@pytest.mark.parametrize("kick", ["additive", "relative", "rotation"])
def test_random_kicks_end_at_the_same_sources(tmp_path, kick):
    result = separate(tmp_path, B, "--kick", kick, "--kick-decay", "1/k^2", "--max-norm", 5)
    assert int(re.search(r"and (\d+) kicks", result.said)[1]) > 20
    np.testing.assert_allclose(result.sources, separate(tmp_path, B).sources, atol=1e-4)


def test_threads_do_not_change_a_bit(tmp_path):
    recording = write_hdf5(tmp_path / "long.h5", mixed_kinds(11, 70_001)[1])
    assert len({separate(tmp_path, recording, "--threads", n).path.read_bytes() for n in (1, 1, 2, 4)}) == 1


def test_memory_stays_below_two_and_a_half_times_the_data(tmp_path):
    def peak_bytes(recording):
        output = tmp_path / f"{len(recording)}.h5"
        command = [PROGRAM, "separate", write_hdf5(tmp_path / "x.h5", recording), "-o", output]
        # A child's peak starts from its parent's, so the parent must be small.
        script = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
        lines = subprocess.check_output([sys.executable, "-c", script, *command], text=True).splitlines()
        assert lines[1].startswith("Converged")
        return 1024 * int(lines[-1])

    if IS_SANITIZED:
        pytest.skip("the sanitizer holds on to freed memory")
    recording = mixed_kinds(16, 300_000)[1]
    assert 0.9 * recording.nbytes < peak_bytes(recording) - peak_bytes(B) < 2.5 * recording.nbytes


def test_fewer_components_can_be_asked_for_but_not_more(tmp_path):
    noisy = np.vstack([B, B[::-1] * [[1], [-2]] + B]) + 0.01 * np.random.default_rng(0).normal(size=(4, 2000))
    result = separate(tmp_path, noisy, "--components", 2)
    np.testing.assert_allclose(result.recording(), noisy, atol=0.1)
    assert (result.attributes["rank"], len(result.sources)) == (4, 2)
    assert "rank is 2" in refusal(tmp_path, B, "--components", 3)
    assert "nothing was separated" in separate(tmp_path, B[[0, 0]]).said
    assert "one channel" in refusal(tmp_path, B[:1])
    assert "every channel is constant" in refusal(tmp_path, np.ones((2, 50)))


def test_a_sweeps_best_cell_can_be_handed_over(tmp_path):
    fixed = {"mixing": [[1, 1], [-1, 1]], "source_kurtosis": 3, "nonlinearity": "tanh"}
    grid = {"step_size": [0.02, 0.05], "whiteness": [True, False], "max_norm": [None, 9], "kick_decay": ["1/k^2"]}
    results = run_sweep(tmp_path, {"trials": 4, "iterations": 50, "fixed": fixed, "grid": grid})
    best = tmp_path / "best.json"
    where = ("step_size=0.05", "whiteness=false", "max_norm=none")
    best.write_text(icasweep("summary", results, "--json", *(f"--where={condition}" for condition in where)).stdout)
    wanted = {"step_size": 0.05, "whiteness": False, "max_norm": None, "kick_decay": "1/k^2", "batch_size": 32}

    result = separate(tmp_path, B, "--parameters", best, "--batch-size", 32)
    assert json.loads(result.attributes["parameters"]).items() >= (wanted | {"nonlinearity": "tanh"}).items()
    assert relative_gradient(result, "tanh", whiteness=False) <= 1e-6

    best.write_text(json.dumps(json.loads(best.read_text())["cells"][0]["parameters"]))
    result = separate(tmp_path, B, "--parameters", best, "--batch-size", 32)
    assert json.loads(result.attributes["parameters"]).items() >= (wanted | {"nonlinearity": "extended"}).items()

    best.write_text('{"step_sise": 0.1}')
    assert "step_size" in refusal(tmp_path, B, "--parameters", best)


@pytest.mark.parametrize(
    "option", ["--step-size=-1", "--batch_size=2.5", "--kick=guidde", "--tolerance=nan", "--initial=[[1]]", "--seed=-1"]
)
def test_a_bad_option_is_refused_by_name(tmp_path, option):
    assert option[2:6] in refusal(tmp_path, B, option)


def test_sources_as_csv_read_back_exactly(tmp_path):
    result = separate(tmp_path, B, "--csv", tmp_path / "sources.csv")
    assert np.array_equal(np.loadtxt(tmp_path / "sources.csv", delimiter=",", skiprows=1).T, result.sources)


@needs_format("WAV")
def test_sources_as_wav(tmp_path):
    assert "--sample-rate" in refusal(tmp_path, B, "--wav", tmp_path / "out")
    for _ in range(2):
        result = separate(tmp_path, B, "--wav", tmp_path / "out", "--sample-rate", 8000)
    rate, sound = wavfile.read(tmp_path / "out/component_2.wav")
    assert rate == 8000
    np.testing.assert_allclose(sound, 0.99 * result.sources[1] / np.abs(result.sources[1]).max(), atol=1e-6)
    wavfile.write(tmp_path / "out/component_1.wav", rate, sound)
    assert "not an earlier source" in refusal(tmp_path, B, "--wav", tmp_path / "out", "--sample-rate", 8000)


def test_no_input_or_foreign_file_is_overwritten(tmp_path):
    earlier = separate(tmp_path, B, "--csv", tmp_path / "sources.csv").path
    recording, table, notes = tmp_path / "recording.h5", tmp_path / "sources.csv", tmp_path / "notes.csv"
    notes.write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    icasweep("separate", earlier, "--dataset", "sources", "-o", earlier, expect=2)
    icasweep("separate", table, "-o", recording, expect=2)
    refusal(tmp_path, table, "--csv", table)
    refusal(tmp_path, table, "--csv", notes)
    assert before == {path: path.read_bytes() for path in tmp_path.iterdir()}


def test_the_report_holds_the_separation_and_other_commands_name_it(tmp_path):
    np.savetxt(tmp_path / "x.csv", B.T, delimiter=",", header="</script>,b", comments="")
    result = separate(tmp_path, tmp_path / "x.csv")
    page = icasweep("report", result.path, "-o", "-").stdout
    data = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
    assert data["kurtosis"] == pytest.approx(result.kurtosis, rel=1e-3)
    assert data["channels"] == ["</script>", "b"]
    weights = data["components"][1]["weights"]
    assert weights["values"] == pytest.approx(result.mixing[weights["channels"], 1], rel=1e-3)
    for command in ("summary", "status", "export", "replay"):
        assert "is a separation file" in icasweep(command, result.path, expect=2).stderr
    assert "is a separation file" in refusal(tmp_path, result.path)


def test_a_table_of_sources_with_a_column_added_is_left_alone(tmp_path):
    table = tmp_path / "sources.csv"
    for _ in range(2):
        separate(tmp_path, B, "--csv", table)
    table.write_text(table.read_text().replace("\n", ",mine\n"))
    assert "not an earlier" in refusal(tmp_path, B, "--csv", table)


@needs_format("WAV")
def test_earlier_sources_do_not_stay_among_the_new(tmp_path):
    options = ["--wav", tmp_path / "sounds", "--sample-rate", 8000]
    for components in (3, 2):
        separate(tmp_path, mixed_kinds(3, 500)[1], *options, "--components", components)
    assert sorted(path.name for path in (tmp_path / "sounds").iterdir()) == ["component_1.wav", "component_2.wav"]


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
def test_outputs_are_as_private_as_the_recording(tmp_path, mode):
    recording = tmp_path / "x.csv"
    np.savetxt(recording, B.T, delimiter=",")
    recording.chmod(mode)
    icasweep("separate", recording, "-o", tmp_path / "s.h5", "--csv", tmp_path / "s.csv", umask=0o022)
    icasweep("report", tmp_path / "s.h5", umask=0o022)
    assert {path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {mode}
