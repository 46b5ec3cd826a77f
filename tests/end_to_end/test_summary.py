"""summary, export and report as users call them."""

from html.parser import HTMLParser

import numpy as np
import pytest
import xarray
from analysis_harness import SADDLE, csv_rows, planted, strict_json, summary_cells
from harness import icasweep, run_sweep
from scipy.stats import binomtest

HOSTILE = "</script><script>alert(1)</script><!-- {data} &amp;"


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    mixings = [{"name": "=1+1", "matrix": SADDLE}, {"name": "<script>", "matrix": [[1, -4], [1, 1]]}, [[1, 0], [0, 2]]]
    sweep = {
        "name": HOSTILE,
        "trials": 40,
        "iterations": 4000,
        "threshold": 0.05,
        "grid": {"mixing": mixings, "step_size": [0.002, 0.004], "batch_size": [5, 10], "source_kurtosis": [-1.2, 1]},
        "exclude": ["step_size > 0.003 && batch_size == 5"],
    }
    return run_sweep(tmp_path_factory.mktemp("results"), sweep)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements = []
        self.feed(path.read_text())
        self.data = strict_json(next(text for _, attributes, text in self.elements if attributes.get("id") == "data"))

    def handle_starttag(self, tag, attributes):
        self.elements.append([tag, dict(attributes), ""])

    def handle_data(self, text):
        if self.elements:
            self.elements[-1][2] += text


def report_of(results, folder, *arguments):
    icasweep("report", results, "-o", folder / "report.html", *arguments)
    return Page(folder / "report.html")


def test_json_matches_xarray(results):
    data = xarray.open_dataset(results)
    cells = summary_cells(results)
    assert len(cells) == 18
    for cell in cells:
        for solver in ("unperturbed", "perturbed"):
            trials = data.sel(solver=solver, **cell["parameters"])
            median = cell[solver]["median_settled_at"]
            assert (np.inf if median is None else median) == np.median(trials.settled_at)
            assert cell[solver]["settled_share"] == np.mean(trials.status == 1)
            assert cell[solver]["diverged_share"] == np.mean(trials.status == 3)
        assert (cell["flag"] == "unstable") == (cell["parameters"]["source_kurtosis"] == 1)


@pytest.mark.parametrize(
    ("conditions", "count"),
    [
        (["step_size=2e-3"], 12),
        (["step_size>0.002"], 6),
        (["batch_size <= 5", "source_kurtosis!=1"], 3),
        (["mixing = =1+1, <script>"], 12),
        (["mixing=[[1,0],[0,2]]"], 6),
        (["kick=additive"], 18),
    ],
)
def test_filters_choose_cells_and_change_none(results, conditions, count):
    cells = summary_cells(results, *(f"--where={condition}" for condition in conditions))
    everything = summary_cells(results)
    assert len(cells) == count
    assert all(cell in everything for cell in cells)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--where", "stepsize=1"], "it varies mixing, step_size"),
        (["--where", "step_size=0.3"], "it takes 0.002, 0.004"),
        (["--where", "step_size>big"], "big is not a number"),
        (["--where", "step_size"], "write a condition such as"),
        (["--where", "kick=rotation"], "it takes additive"),
        (["--where", "step_size=0.004", "--where", "batch_size=5"], "excludes every cell"),
        (["--sort", "speed"], "no such column"),
    ],
)
def test_bad_options_name_the_cause(results, arguments, message):
    result = icasweep("summary", results, *arguments, expect=2)
    assert message in result.stderr and not result.stdout


def test_ranking(results):
    known = sorted(cell["speed_up"] for cell in summary_cells(results) if cell["speed_up"] is not None)
    assert [cell["speed_up"] for cell in summary_cells(results, "--top", 3)] == known[::-1][:3]
    assert [cell["speed_up"] for cell in summary_cells(results, "--top", 3, "--reverse")] == known[:3]
    rows = csv_rows("summary", results, "--csv", "--sort", "median_settled_at_samples")
    # Each budget is ranked apart, the largest first.
    ranked = [(-int(row["batch_size"]), float(row["perturbed_median_settled_at_samples"])) for row in rows]
    assert ranked == sorted(ranked) and ranked[0] < ranked[1]
    assert {cell["verdict"] for cell in summary_cells(results, "--verdict", "helps")} == {"helps"}


def test_export_holds_every_trial_exactly(results):
    table = xarray.open_dataset(results)[["status", "first_hit", "settled_at", "final_ici", "final_amari"]]
    expected = {name: values.values[table.status.values != 4].tolist() for name, values in table.items()}
    rows = csv_rows("export", results)
    assert [row["status"] for row in rows] == [
        ["", "settled", "unsettled", "diverged"][s] for s in expected.pop("status")
    ]
    assert {name: [float(row[name]) for row in rows] for name in expected} == expected
    chosen = csv_rows("export", results, "--where", "batch_size=10", "--where", "source_kurtosis<0")
    assert chosen == [row for row in rows if (row["batch_size"], row["source_kurtosis"]) == ("10", "-1.2")]


def test_names_stay_text(results, tmp_path):
    for command in (["summary", results, "--csv"], ["export", results]):
        assert {row["mixing"] for row in csv_rows(*command)} == {"'=1+1", "<script>", "[[1,0],[0,2]]"}
    page = report_of(results, tmp_path)
    assert [tag for tag, _, _ in page.elements].count("script") == 3
    assert [text.strip() for tag, _, text in page.elements if tag in ("title", "h1")] == [HOSTILE, HOSTILE]
    assert page.data["sweep"]["name"] == HOSTILE
    assert not any({"src", "href"} & set(attributes) for _, attributes, _ in page.elements)


def test_the_report_holds_the_files_curves(results, tmp_path):
    chosen = {"mixing": "<script>", "step_size": 0.002, "batch_size": 10, "source_kurtosis": -1.2}
    page = report_of(results, tmp_path, *(f"--where={name}={value}" for name, value in chosen.items())).data
    runs = [page["grid"]["pairs"][f"{role}_run"]["values"][0] for role in ("baseline", "challenger")]
    runs = [page["traces"]["runs"][str(run)] for run in runs]
    for solver, traces in zip(["unperturbed", "perturbed"], runs, strict=True):
        trials = xarray.open_dataset(results).sel(solver=solver, **chosen)
        times = trials.settled_at.values
        counts = {time: int(np.sum(times <= time)) for time in np.unique(times[np.isfinite(times)])}
        curve = [[time, n / 40, *binomtest(n, 40).proportion_ci(method="wilson")] for time, n in counts.items()]
        np.testing.assert_allclose(traces["curve"], curve, rtol=0.006)
        # The page keeps three digits, and of 40 trials takes the 21st as the median.
        median = np.nan_to_num(np.array(traces["ici"]["median"], float), nan=np.inf)
        np.testing.assert_allclose(median, np.sort(trials.ici.values, axis=0)[20], rtol=0.006)
        paths = np.array(traces["paths"], float).transpose(0, 3, 1, 2)
        np.testing.assert_allclose(paths, trials.unmixing.values, rtol=0.006)
    flow = np.array(page["traces"]["theories"][runs[0]["theory"][0]]["flow"])
    np.testing.assert_array_equal(flow[..., 0], np.eye(2))


def test_the_parameter_that_matters_is_found(tmp_path):
    grid = {"kick_size": [0.001, 0.5], "kick_noise": ["uniform", "sign"], "kick_decay": ["1/k^2", "1/k^3"]}
    fixed = {"mixing": SADDLE, "step_size": 0.004}
    path = run_sweep(tmp_path, {"trials": 100, "iterations": 5000, "threshold": 0.05, "fixed": fixed, "grid": grid})
    logs = np.log([cell["speed_up"] for cell in summary_cells(path)]).reshape(2, 4)
    first = report_of(path, tmp_path).data["effects"]["speed_up 0 1"]["effects"][0]
    assert first["parameter"] == "kick_size"
    assert first["own"] == pytest.approx(logs.mean(axis=1).var() / logs.var(), rel=1e-3)
    assert first["total"] == pytest.approx(logs.var(axis=0).mean() / logs.var(), rel=1e-3)
    assert first["means"] == pytest.approx(np.exp(logs.mean(axis=1)))


def test_each_solver_is_also_judged_at_its_own_best_settings(tmp_path):
    path = planted(tmp_path, np.tile([[100, 30, 90], [20, 40, np.inf]], (10, 1, 1)))
    summary = strict_json(icasweep("summary", path, "--json").stdout)
    assert summary["findings"][-1].endswith("after 140 samples with kicks and after 210 samples without kicks.")
    ranks = [(rank["solver"], rank["cell"], rank["median_settled_at_samples"]) for rank in summary["ranking"]]
    assert ranks == [("perturbed", 0, 140), ("unperturbed", 1, 210)]


@pytest.mark.parametrize("command", ["export", "report"])
def test_only_an_earlier_output_is_replaced(results, tmp_path, command):
    before = results.read_bytes()
    assert "is not an earlier" in icasweep(command, results, "-o", results, expect=2).stderr
    assert results.read_bytes() == before
    assert "cannot write" in icasweep(command, results, "-o", tmp_path / "missing/out", expect=2).stderr
    for _ in range(2):
        icasweep(command, results, "-o", tmp_path / "out")
    assert [path.read_text() for path in tmp_path.iterdir()] == [icasweep(command, results, "-o", "-").stdout]


def test_pending_trials_are_left_out_and_said_to_be(tmp_path):
    done = np.arange(10)[:, None, None] < np.array([[10, 4, 0], [10, 3, 0]])
    path = planted(tmp_path, np.ones((10, 2, 3)), done=done)
    assert "17 of 30 trials are pending" in icasweep("summary", path).stdout
    assert "17 of 30 trials are pending" in report_of(path, tmp_path).data["findings"]["cautions"][0]
    assert [cell["perturbed"]["settled_share"] for cell in summary_cells(path)] == [1, 1, None]
    assert len(csv_rows("export", path)) == done.sum()


def test_the_top_of_a_wide_sweep_has_the_same_figures_as_the_whole(tmp_path):
    """Only the whole is read in one pass."""
    grid = {"step_size": {"geomspace": [0.03, 0.1, 30]}, "kick_size": {"geomspace": [0.1, 1, 20]}}
    solvers = {"plain": {}, "kicked": {"kicks": True}, "turned": {"kick": "rotation"}}
    sweep = {"trials": 40, "iterations": 100, "threshold": 0.3, "solvers": solvers, "fixed": {"mixing": SADDLE}}
    path = run_sweep(tmp_path, sweep | {"grid": grid})
    whole = {(cell["cell"], cell["challenger"]): cell for cell in summary_cells(path)}
    top = summary_cells(path, "--top", 20)
    assert len(top) == 20 and top == [whole[cell["cell"], cell["challenger"]] for cell in top]
    assert top[0]["verdict"] == "helps"


def test_a_large_sweep_stays_short_and_small(tmp_path):
    grid = {"step_size": {"geomspace": [1e-3, 1e-2, 250]}, "kick_size": {"linspace": [0.1, 1, 240]}}
    path = run_sweep(tmp_path, {"trials": 2, "iterations": 20, "fixed": {"mixing": SADDLE}, "grid": grid})
    assert len(icasweep("summary", path).stdout.splitlines()) < 50
    page = report_of(path, tmp_path).data
    assert (tmp_path / "report.html").stat().st_size < 10e6
    assert page["cellCount"] == 60000 > len(page["grid"]["pairs"]["trials"]["values"])
    places, runs = (page["grid"]["pairs"][f"challenger_{name}"]["values"] for name in ("place", "run"))
    assert str(runs[places.index(page["openingPlace"])]) in page["traces"]["runs"]
