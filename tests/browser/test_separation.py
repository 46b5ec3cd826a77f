"""Moving through a separation's time, and what stands beside each waveform."""

import re

import h5py
import numpy as np
import pytest
from examples import BLINKS, CHANNELS, GAP, HUM, MIXING, RATE, ROOM_GAINS
from harness import icasweep
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin


def window(page):
    """In seconds."""
    return np.array(re.match(r"In view: (\S+) to (\S+) s", page.find(".window").text).groups(), float)


def curve(page, kind):
    """The first such line, as shares of its frame's width and height from the bottom left."""
    frame = "e.parentNode.previousSibling"
    path, width, height = page.each(
        kind, f"[e.getAttribute('d'), {frame}.width.baseVal.value, {frame}.height.baseVal.value]"
    )[0]
    x, y = np.array(re.findall(r"[ML]([-\d.]+),([-\d.]+)", path), float).T
    return x / width, 1 - y / height


def waveform(page):
    start, end = window(page)
    along, height = curve(page, ".waveform")
    return start + along * (end - start), height


def weights(page):
    return {name: float(value) for name, value in (text.rsplit(": ", 1) for text in page.texts(".weight title"))}


def component_of(path, source):
    """The number of the component that has this column of MIXING."""
    with h5py.File(path) as file:
        mixing = file["mixing"][()]
    return 1 + int(np.argmax(abs(MIXING[:, source] @ mixing) / np.linalg.norm(mixing, axis=0)))


def test_the_last_blink_can_be_seen_sample_by_sample(page, examples):
    number = component_of(examples["eeg"], 0)
    first = int((BLINKS[-1] - 0.5) * RATE)
    page.open(examples["eeg"], address=f"components={number}&from={first}&to={first + RATE}")
    times, heights = waveform(page)
    with h5py.File(examples["eeg"]) as file:
        source = file["sources"][number - 1, first : first + RATE + 1]
    np.testing.assert_allclose(times * RATE, first + np.arange(RATE + 1), atol=0.01)
    assert np.corrcoef(heights, source)[0, 1] > 0.9999 and np.ptp(heights) > 0.8


def test_keys_and_buttons_move_the_window_and_the_address_keeps_it(page, examples):
    page.open(examples["eeg"], address="from=10000&to=12000")
    for key, expected in [("+", (42, 46)), (Keys.RIGHT, (43, 47)), ("-", (41, 49)), (Keys.LEFT, (39, 47))]:
        page.find(".pannable").send_keys(key)
        assert tuple(window(page)) == expected
    page.wait(lambda: page.address()["from"] == str(39 * RATE))
    page.browser.refresh()
    assert tuple(window(page)) == (39, 47)
    page.click("button[aria-label='the whole recording']")
    assert tuple(window(page)) == (0, 119.996)
    page.browser.back()
    assert tuple(window(page)) == (39, 47)


def test_the_mouse_drags_and_zooms_about_the_pointer(page, examples):
    page.open(examples["eeg"], address="components=1&from=10000&to=12000")
    frame = page.each(".waveform", "(e.scrollIntoView({block: 'center'}), e.parentNode.previousSibling)")[0]
    quarter = frame.rect["width"] // 4
    mouse = ActionChains(page.browser, duration=0)
    mouse.move_to_element(frame).click_and_hold().move_by_offset(-quarter, 0).release().perform()
    assert window(page) == pytest.approx([42, 50], abs=0.05)
    mouse.double_click().perform()
    assert window(page) == pytest.approx([43.5, 45.5], abs=0.05)
    mouse.key_down(Keys.CONTROL).scroll_from_origin(ScrollOrigin.from_element(page.find(".waveform")), 0, 120).key_up(
        Keys.CONTROL
    ).perform()
    page.wait(lambda: window(page) == pytest.approx([42.5, 46.5], abs=0.05))


def test_fingers_drag_and_pinch(page, examples):
    page.open(examples["eeg"], address="components=1&from=10000&to=12000", width=400)
    (box,) = page.each(
        ".waveform", "(e.scrollIntoView({block: 'center'}), e.parentNode.previousSibling.getBoundingClientRect())"
    )

    def touch(start, end):
        for kind, shares in [
            ("Start", start),
            *[("Move", step) for step in np.linspace(start, end, 4)[1:]],
            ("End", []),
        ]:
            points = [
                {"id": finger, "x": box["x"] + share * box["width"], "y": box["y"] + 50}
                for finger, share in enumerate(shares)
            ]
            page.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        page.wait_for_frame()

    touch([0.75], [0.25])
    assert window(page) == pytest.approx([44, 52], abs=0.05)
    touch([0.4, 0.6], [0.1, 0.9])
    assert window(page) == pytest.approx([47, 49], abs=0.05)


def test_a_gap_is_marked_and_not_bridged(page, examples):
    page.open(examples["eeg"], address=f"from={39 * RATE}&to={42 * RATE}")
    times, _ = waveform(page)
    assert not ((times > GAP[0] + 0.01) & (times < GAP[1] - 0.01)).any()
    assert page.each(".waveform", "e.getAttribute('d').split('M').length - 1") == [2, 2, 2]
    share = page.each(".left-out", "e.getBBox().width / e.parentNode.previousSibling.width.baseVal.value")
    assert share == pytest.approx([1 / 3] * 3, abs=0.02)


def test_the_spectrum_and_the_signed_weights_stand_beside_the_waveform(page, examples):
    number = component_of(examples["eeg"], 1)
    page.open(examples["eeg"], address=f"components={number}")
    along, power = curve(page, ".spectrum")
    lowest, highest = RATE / 4096, RATE / 2
    assert lowest * (highest / lowest) ** along[power.argmax()] == pytest.approx(HUM, rel=0.04)
    with h5py.File(examples["eeg"]) as file:
        mixing = file["mixing"][()]
    assert weights(page) == pytest.approx(dict(zip(CHANNELS, mixing[:, number - 1], strict=True)), rel=5e-3)
    page.choose("weights", "over each channel's deviation")
    scaled = mixing[:, number - 1] / np.linalg.norm(mixing, axis=1)
    assert weights(page) == pytest.approx(dict(zip(CHANNELS, scaled, strict=True)), rel=5e-3)
    assert len(set(page.each(".weight", "e.getAttribute('fill')"))) == 2


def test_a_room_shows_how_loud_each_voice_is_at_each_microphone(page, examples):
    page.open(examples["room"])
    gains = sorted(float(text.split(": ")[1]) for text in page.texts(".weight title") if text.startswith("right"))
    assert gains == pytest.approx(ROOM_GAINS[:, 1], rel=0.05)


def test_a_long_recording_keeps_its_spikes_and_says_how_to_see_more(page, examples, tmp_path):
    samples, spike = 2_000_000, 1_765_432
    path = tmp_path / "long.h5"
    path.write_bytes(examples["eeg"].read_bytes())
    with h5py.File(path, "r+") as file:
        del file["sources"], file["left_out"]
        sources = np.random.default_rng(0).uniform(size=(3, samples))
        sources[0, spike] = 10
        file["sources"] = sources
    address = f"components=1&from={spike - 100}&to={spike + 100}"
    page.open(path, address=address)
    assert page.size < 10e6
    times, heights = waveform(page)
    assert len(set(times)) < 60 and times[heights.argmax()] * RATE == pytest.approx(spike, abs=4)

    page.open(
        path, *[word for text in re.findall(r"'(time.*?)'", page.find(".window").text) for word in ("--where", text)]
    )
    times, heights = waveform(page)
    assert len(times) == 201 and times[heights.argmax()] * RATE == pytest.approx(spike, abs=0.1)
    assert "too little is left" in icasweep("report", path, "--where", "time>9000", expect=2).stderr
    assert "choose a time" in icasweep("report", path, "--where", "step_size=1", expect=2).stderr
