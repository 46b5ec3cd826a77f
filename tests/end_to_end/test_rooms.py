"""Sources that reach the microphones with delays and echoes."""

import itertools

import numpy as np
import pytest
import xarray
from harness import icasweep
from recordings import needs_format, refusal, separate, write_hdf5
from scipy import signal
from scipy.io import wavfile

RATE = 8000


def voices(count, random, seconds=6, rate=RATE):
    """Like speech: syllables with a pitch and a spectrum of their own, and pauses between."""
    made = np.zeros((count, seconds * rate))
    for voice in made:
        first = 0
        while first < len(voice) - rate // 2:
            length = int(rate * random.uniform(0.1, 0.35))
            pulses = signal.sawtooth(2 * np.pi * np.cumsum(np.linspace(*random.uniform(90, 260, 2), length)) / rate)
            sound = signal.lfilter([1], [1, random.uniform(-0.9, 0.3)], pulses + 0.3 * random.normal(size=length))
            voice[first : first + length] = random.uniform(0.3, 1) * sound / sound.std() * np.hanning(length)
            first += length + int(rate * random.uniform(0, 0.2))
    return made + 1e-3 * random.normal(size=made.shape)


def room(sources, microphones, seed, rate=RATE, seconds=6):
    """Sources × microphones × samples: a direct sound with its own delay, and 60 ms of echoes."""
    random = np.random.default_rng(seed)
    taps = np.arange(int(0.06 * rate))
    responses = 4 / rate**0.5 * random.normal(size=(sources, microphones, len(taps))) * np.exp(-taps / (0.015 * rate))
    for source, microphone in np.ndindex(sources, microphones):
        responses[source, microphone, (source * microphone + source) % 7 * rate // RATE] += 1
    dry = voices(sources, random, seconds, rate)
    return 0.05 * signal.fftconvolve(dry[:, None], responses, axes=-1)[..., : dry.shape[1]]


def matched(outputs, images):
    """The order of the outputs that suits the images best, and the worst ratio of an image to its error, in dB."""
    ratios = 10 * np.log10(images.var(axis=1)[:, None] / (outputs[None] - images[:, None]).var(axis=2))
    orders = itertools.permutations(range(len(outputs)), len(images))
    order = list(max(orders, key=lambda each: ratios[range(len(images)), each].sum()))
    return order, ratios[range(len(images)), order].min()


@pytest.mark.parametrize(
    ("sources", "microphones", "rate"), [(2, 2, RATE), (2, 2, 44_100), (3, 3, 11_025), (2, 4, RATE), (3, 8, RATE)]
)
def test_a_room_is_recognised_and_each_source_is_as_the_first_microphone_hears_it(tmp_path, sources, microphones, rate):
    images = room(sources, microphones, 1, rate)
    x = images.sum(axis=0) + 1e-5 * np.random.default_rng(0).normal(size=images.shape[1:]) + 0.1
    result = separate(tmp_path, x, "--sample-rate", rate, *["--components", sources] * (microphones == 8))
    assert result.attributes["model"] == "room" and "warning" not in result.said
    assert len(result.sources) == sources
    assert matched(result.sources, images[:, 0])[1] > 10
    np.testing.assert_allclose(result.sources.sum(axis=0), x[0], atol=1e-9)


def test_an_instantaneous_mixture_keeps_its_accuracy_and_half_a_millisecond_makes_a_room(tmp_path):
    dry = voices(2, np.random.default_rng(2))
    mixing = np.array([[1, 0.6], [0.5, 1]])
    result = separate(tmp_path, mixing @ dry, "--sample-rate", RATE)
    transfer = np.sort(np.abs(result.unmixing @ mixing), axis=1)
    assert result.attributes["model"] == "instantaneous" and "not separated" not in result.said
    assert (transfer[:, 1] > 100 * transfer[:, 0]).all()

    late = np.roll(dry, 4, axis=1)
    x = np.array([dry[0] + 0.6 * late[1], 0.5 * late[0] + dry[1]])
    assert matched(separate(tmp_path, x, "--sample-rate", RATE).sources, np.array([dry[0], 0.6 * late[1]]))[1] > 15
    assert "are not separated" in separate(tmp_path, x, "--sample-rate", RATE, "--model", "instantaneous").said
    assert separate(tmp_path, x, "--sample-rate", 500).attributes["model"] == "instantaneous"
    assert separate(tmp_path, x, "--model", "room").attributes["model"] == "room"


@pytest.mark.parametrize("seed", range(3, 7))
def test_like_sources_with_like_delays_make_a_room(tmp_path, seed):
    dry = voices(2, np.random.default_rng(seed))
    x = dry + 0.55 * np.roll(dry[::-1], 4, axis=1)
    assert separate(tmp_path, x, "--sample-rate", RATE).attributes["model"] == "room"


def test_sources_that_use_different_frequencies_stay_instantaneous(tmp_path):
    random = np.random.default_rng(8)
    low, high = voices(2, random)
    dry = np.array([signal.lfilter(*signal.butter(4, 0.1), low), signal.lfilter(*signal.butter(4, 0.3, "high"), high)])
    x = [[1, 0.6], [0.5, 1]] @ dry
    result = separate(tmp_path, x + 0.01 * x.std() * random.normal(size=x.shape), "--sample-rate", RATE)
    assert result.attributes["model"] == "instantaneous" and "not separated" not in result.said


def test_sensor_noise_makes_no_room_and_close_microphones_do(tmp_path):
    random = np.random.default_rng(9)
    dry = signal.lfilter([1], [1, -0.95], voices(2, random))
    x = [[1, 0.7], [0.6, 1]] @ dry
    noisy = x + 0.1 * x.std() * random.normal(size=x.shape)
    assert separate(tmp_path, noisy, "--sample-rate", RATE).attributes["model"] == "instantaneous"
    # The second microphone hears one source half a sample sooner, and the other as much later.
    shifts = np.exp(1j * np.pi * np.outer([1, -1], np.fft.rfftfreq(dry.shape[1])))
    close = np.array([dry.sum(axis=0), np.fft.irfft(np.fft.rfft(dry) * shifts).sum(axis=0)])
    assert separate(tmp_path, close, "--sample-rate", RATE).attributes["model"] == "room"


def test_outputs_that_rise_and_fall_together_are_not_called_separated(tmp_path):
    random = np.random.default_rng(3)
    loudness = random.exponential(size=12).repeat(RATE // 2)
    x = random.normal(size=(2, len(loudness))) * loudness
    assert "are not separated" in separate(tmp_path, x, "--model", "room", "--components", 2).said
    assert "nothing was separated" in separate(tmp_path, room(1, 2, 3)[0], "--sample-rate", RATE).said


@pytest.mark.parametrize("fault", ["silence", "a twin", "a dead first channel", "an empty band", "gaps", "tiny values"])
def test_faulty_rooms_give_numbers_and_the_rest_is_separated(tmp_path, fault):
    images = room(2, 2, 4)
    if fault == "silence":
        images[..., 10_000:22_000] = 0
    if fault == "an empty band":
        images = np.fft.irfft(np.fft.rfft(images) * (np.arange(24_001) < 9000))
    images *= 1e-13 if fault == "tiny values" else 1
    x = images.sum(axis=0)
    x = {"a twin": x[[0, 1, 1]], "a dead first channel": np.vstack([0 * x[0], x])}.get(fault, x)
    known = np.ones(x.shape[1], bool)
    if fault == "gaps":
        known[[5, *range(9000, 9100)]] = False
        x[1, ~known] = np.nan
    result = separate(tmp_path, x, "--sample-rate", RATE)
    assert np.array_equal(np.isfinite(result.sources), [known, known])
    assert matched(result.sources[:, known], images[:, 0, known])[1] > 10


@pytest.mark.parametrize("samples", [3, 17, 100, 1001])
def test_a_recording_of_any_length_sums_to_its_first_channel(tmp_path, samples):
    x = np.random.default_rng(samples).normal(size=(2, samples))
    np.testing.assert_allclose(separate(tmp_path, x, "--model", "room").sources.sum(axis=0), x[0], atol=1e-6)


def test_the_room_model_is_refused_past_its_limits(tmp_path):
    x = np.random.default_rng(0).normal(size=(9, 500))
    assert "microphones is 9" in refusal(tmp_path, x, "--model", "room")
    assert "room" in refusal(tmp_path, x, "--model", "rooms")


def test_the_file_holds_the_filters_and_they_have_the_same_bits_on_any_processor(tmp_path, monkeypatch):
    x = room(2, 2, 5).sum(axis=0)
    result = separate(tmp_path, x, "--sample-rate", RATE, "--threads", 1)
    data = xarray.load_dataset(result.path)
    frame = data.attrs["frame"]
    unmixing = (data.unmixing_real + 1j * data.unmixing_imaginary).values
    options = {"nperseg": frame, "noverlap": frame * 3 // 4}
    outputs = np.einsum("fkc,cft->kft", unmixing, signal.stft(x - result.mean[:, None], **options)[2])
    images = signal.istft(np.linalg.inv(unmixing)[:, 0].T[..., None] * outputs, **options)[1]
    inner = slice(frame, x.shape[1] - frame)
    made = result.sources[data.component_of.values.astype(int) - 1] - result.mean[0] / 2
    np.testing.assert_allclose(images[:, inner], made[:, inner], atol=1e-9)
    assert data.frequency[-1] == RATE / 2
    monkeypatch.setenv("ICASWEEP_INSTRUCTION_SET", "scalar")
    assert np.array_equal(separate(tmp_path, x, "--sample-rate", RATE, "--threads", 3).sources, result.sources)


@needs_format("WAV")
def test_every_output_of_a_room_is_written_twice_and_a_voice_is_cleaned_from_all_microphones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    images = room(2, 2, 6)
    wavfile.write("party.wav", RATE, images.sum(axis=0).T.astype(np.float32))
    for _ in range(2):
        icasweep("separate", "party.wav", "-o", "party.h5", "--wav", "voices", "--csv", "voices.csv")
    wavs = np.array([wavfile.read(f"voices/component_{number}.wav")[1] for number in (1, 2)])
    order, ratio = matched(wavs, images[:, 0])
    assert ratio > 10
    for removed in (0, 1):
        icasweep("clean", "party.h5", "--remove", order[removed] + 1, "-o", "rest.csv")
        assert matched(np.loadtxt("rest.csv", delimiter=",", skiprows=1).T, images[1 - removed])[1] > 10
    icasweep("report", "party.h5")

    other = write_hdf5(tmp_path / "other.h5", room(2, 2, 7).sum(axis=0))
    for output in (["-o", "party.h5"], ["-o", "new.h5", "--wav", "voices"], ["-o", "new.h5", "--csv", "voices.csv"]):
        assert "another recording" in icasweep("separate", other, "--sample-rate", RATE, *output, expect=2).stderr
    (tmp_path / "party.wav").unlink()
    assert "--recording" in icasweep("clean", "party.h5", "--remove", 1, "-o", "x.wav", expect=2).stderr
