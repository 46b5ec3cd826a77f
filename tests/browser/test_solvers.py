"""The ranking, and any pair of solvers."""

import h5py
import numpy as np
import pytest
from analysis_harness import PENDING, SADDLE, strict_json, summary_cells
from examples import RIVALS, SOLVERS
from harness import icasweep


def ranking_of(path):
    return strict_json(icasweep("summary", path, "--json").stdout)["ranking"]


def number_in(text):
    return float(text.split()[0].strip("≥≤×").replace(",", ""))


@pytest.mark.parametrize("kind", ["rivals", "race"])
def test_the_ranking_comes_first_and_is_the_summarys(page, examples, kind):
    page.open(examples[kind], address="problem=1")
    assert page.each("section", "e.id")[0] == "ranking"
    ranks = [rank for rank in ranking_of(examples[kind]) if rank["problem"] == 1]
    rows = list(page.rows("#ranking tbody").items())
    assert [name for name, _ in rows] == [rank["solver"] for rank in ranks]
    assert [number_in(row[0]) for _, row in rows] == [rank["median"] for rank in ranks]
    assert page.texts("#figure-ranking .tick text")[:4] == [rank["solver"] for rank in reversed(ranks)]
    assert len(page.texts("#figure-problems .clickable")) == 2 * len(SOLVERS)


def test_two_solvers_meet_at_their_own_best_settings(page, examples):
    page.open(examples["rivals"], address="problem=1&cell=0")
    ranks = [rank for rank in ranking_of(examples["rivals"]) if rank["problem"] == 1]
    # The last tile has the worst solver as its baseline.
    page.click("#figure-head-to-head .clickable", -3)
    baseline, challenger = ranks[-1], ranks[0]
    assert f"{challenger['solver']} against {baseline['solver']}, each at its best" in page.find(".subject").text
    with h5py.File(examples["rivals"]) as file:
        times = file["settled_at"][()].reshape(30, len(SOLVERS), -1)
    before, after = (
        times[:, list(SOLVERS).index(rank["solver"]), rank["cell"]] * SOLVERS[rank["solver"]].get("batch_size", 10)
        for rank in (baseline, challenger)
    )
    rows = page.rows("#settled")
    assert number_in(rows["speed-up"][0]) == pytest.approx(np.median(before) / np.median(after), rel=5e-3)
    counts = f"{(after < before).sum()} / {(after > before).sum()} / {(after == before).sum()}"
    assert rows[f"won, lost, tied with {challenger['solver']}"] == [counts]


def test_any_pair_is_judged_as_a_summary_would_judge_it(page, examples):
    order = ["heavy", "plain", "paper", "picard"]
    paths = [
        examples.run(f"from {names[0]}", {**RIVALS, "solvers": {name: SOLVERS[name] for name in names}})
        for names in (list(SOLVERS), order)
    ]
    # Only the trials that both solvers have done may count.
    for path, paper in zip(paths, (1, 2), strict=True):
        with h5py.File(path, "r+") as file:
            file["status"][5:12, paper] = PENDING
    page.open(paths[0], "--where", "threshold=0.01", address="cell=3&baseline=2")
    cells = summary_cells(paths[1], "--where", "threshold=0.01")
    assert len({cell["verdict"] for cell in cells}) > 1
    for cell in cells:
        page.run(
            "location.hash = arguments[0]",
            f"cell={cell['cell']}&baseline=2&solver={list(SOLVERS).index(cell['challenger'])}",
        )
        rows = page.rows("#settled")
        assert rows["verdict"] == [": ".join(filter(None, (cell["verdict"], cell["unclear_because"])))]
        assert rows[f"won, lost, tied with {cell['challenger']}"] == [
            f"{cell['wins']} / {cell['losses']} / {cell['ties']}"
        ]
        assert f"{cell['trials']} trials" in rows
        if cell["speed_up"] is not None:
            assert number_in(rows["speed-up"][0]) == pytest.approx(cell["speed_up"], rel=5e-3)


def test_past_its_limit_the_page_says_how_to_get_a_pair(page, examples):
    sweep = {
        "solvers": {f"s{k}": {"kick_size": k / 10} for k in range(16)},
        "fixed": {"mixing": SADDLE},
        "grid": {
            "step_size": {"geomspace": [1e-3, 1e-2, 20]},
            "kick_noise": ["uniform", "sign"],
            "batch_size": [1, 2, 3, 4, 5],
        },
        "trials": 2,
        "iterations": 20,
        "record": "none",
    }
    path = examples.run("large", sweep)
    page.open(path, address="cell=0")
    assert page.size < 10e6
    (missing, *_) = set(sweep["solvers"]) - set(page.options("baseline"))
    assert "--where solver=NAME,NAME" in page.find("#findings").text
    page.open(path, "--where", f"solver={missing},s1", address="cell=0")
    assert set(page.options("baseline")) == {"s0", "s1", missing}
