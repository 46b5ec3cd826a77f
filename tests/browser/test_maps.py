"""Heat maps and effects: their measures, their marks and their numbers."""

import h5py
import numpy as np
import pytest
from analysis_harness import planted, summary_cells

TILES = "#figure-first-map .clickable"
VERDICTS = "#figure-first-map [data-verdict]"


def clear_verdicts(cells):
    return [cell["verdict"] for cell in cells if cell["verdict"] != "unclear"]


def test_every_measure_can_be_mapped_and_explained(page, examples):
    page.open(examples["observations"], address="across=step_size&up=whiteness")
    names = ["speed-up", "share settled", "share diverged", "median settled_at in samples", "agreement"]
    names += [f"median final_{name}" for name in ("contrast", "rescaled_contrast", "gradient_norm")]
    for choice in "map", "second", "effect":
        assert {f"{name} with kicks" for name in names} <= set(page.options(choice))
    page.choose("map", "median final_contrast without kicks")
    contrasts = [cell["unperturbed"]["median_final_contrast"] for cell in summary_cells(examples["observations"])]
    expected = ["−∞" if contrast is None else f"{contrast:.4f}" for contrast in contrasts]
    assert page.texts("#figure-first-map [clip-path] text") == expected


def test_effects_are_those_of_the_chosen_measure(page, examples):
    page.open(examples["long labels"], address="effect=baseline_median_mean_ici")
    cells = summary_cells(examples["long labels"])
    values = np.log([cell["unperturbed"]["median_mean_ici"] for cell in cells]).reshape(3, 2)
    own = [values.mean(axis=other).var() / values.var() for other in (1, 0)]
    shown = [float(text.split("%")[0]) / 100 for text in page.texts("#figure-importance [clip-path] text")]
    assert sorted(shown) == pytest.approx(sorted(own), abs=6e-4)


@pytest.mark.parametrize("width", [1280, 400])
def test_a_dense_map_marks_verdicts_and_bounds(page, tmp_path, width):
    # In turn: no effect, at least 1.02, at most 0.98, and a pair that cannot be told apart.
    times = np.tile(np.array([[100, np.inf, 176.5, 100], [100, 176.5, np.inf, 100]]), (40, 1, 15))
    times[:, 1, 3::4] += np.resize([50, -50], 40)[:, None]
    path = planted(tmp_path, np.floor(times))
    cells = summary_cells(path)
    assert (cells[1]["speed_up_kind"], round(cells[1]["speed_up"], 2)) == ("at_least", 1.02)
    page.open(path, width=width)
    assert not page.texts("#figure-first-map [clip-path] text")
    assert page.each(VERDICTS, "e.dataset.verdict") == clear_verdicts(cells) == ["no effect", "helps", "harms"] * 15
    same, at_least, at_most, _ = page.each(TILES, "e.getAttribute('fill')")[:4]
    key = dict(page.each("#figure-first-map > path", "[e.nextSibling.textContent, e.getAttribute('fill')]"))
    assert (key["≥ only a lower bound"], key["≤ only an upper bound"]) == (at_least, at_most)
    assert len({same, at_least, at_most}) == 3


def test_points_have_marks_and_show_their_parameters(page, examples):
    page.open(examples["design"], address="cell=1&across=kick_noise&up=step_size")
    cells = summary_cells(examples["design"], "--where", "batch_size=10")
    assert {"uniform", "sign"} <= set(page.texts("#figure-first-map .tick text"))
    points = page.each(TILES, "[e.getAttribute('transform'), e.getAttribute('d')]")
    assert len({place for place, _ in points}) == 32
    assert page.each(VERDICTS, "e.dataset.verdict") == clear_verdicts(cells) != []
    is_bound = [cell["speed_up_kind"].startswith("at_") for cell in cells]
    assert any(is_bound) and ["A" not in shape for _, shape in points] == is_bound
    page.click(TILES, 31)
    shown = dict(setting.split("=") for setting in page.find(".chosen-cell").text[:-1].split(": ")[1].split(", "))
    assert shown["kick_noise"] == cells[31]["parameters"]["kick_noise"]
    for name in "step_size", "kick_size":
        assert float(shown[name]) == pytest.approx(cells[31]["parameters"][name], rel=1e-3)


def test_numbers_are_rounded_once(page, examples, tmp_path):
    # Rounded to four digits first, each would then go up.
    errors = {0.26449: "0.264", 0.264496: "0.264", 1.23496: "1.23", 99.9496: "99.9", 0.00777496: "0.00777"}
    final_ici = np.broadcast_to(list(errors), (7, 2, len(errors)))
    times = np.broadcast_to([[112_496], [100_000]], final_ici.shape)
    page.open(planted(tmp_path, times, iterations=200_000, final_ici=final_ici), address="second=median_final_ici")
    assert page.texts("#figure-second-map [clip-path] text") == list(errors.values())
    assert set(page.texts("#figure-first-map [clip-path] text")) == {"1.12×"}

    separation = tmp_path / "separation.h5"
    separation.write_bytes(examples["eeg"].read_bytes())
    with h5py.File(separation, "r+") as file:
        file["agreement"] = [0.26455, 0.264996, 0.265004]
        file["variance_share"][0] = 0.123496
    page.open(separation)
    rows = list(page.rows("#components tbody").values())
    assert [row[4] for row in rows] == ["0.26", "0.26", "0.27"] and rows[0][0] == "12.3%"
