"""Opens reports in headless Chromium and works every control. Run by hand: see docs/analysis.md."""

import os
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

sys.path.append(str(Path(__file__).parents[1] / "end_to_end"))
from harness import icasweep, run_sweep  # noqa: E402

SADDLE = [[1, 1], [-1, 1]]
HOSTILE = "<img src=x onerror=alert(1)>"
GRID = {
    "grid": {
        "mixing": [{"name": HOSTILE, "matrix": SADDLE}, {"random": {"dimension": 5, "condition": 3}}],
        "step_size": [0.002, 0.004],
        "whiteness": [False, True],
    },
    "exclude": ["step_size > 0.003 && whiteness"],
}
DESIGN = {"sobol": {"step_size": {"log": [1e-3, 1e-2]}, "kick_size": {"linear": [0, 1]}}, "points": 16}
SWEEPS = {
    "one cell": {"fixed": {"mixing": SADDLE, "step_size": 0.004}},
    "grid": GRID,
    "partial": GRID,
    "design": {"fixed": {"mixing": SADDLE}, "grid": {"design": DESIGN, "batch_size": [5, 10]}},
    "diverged": {"fixed": {"mixing": SADDLE}, "grid": {"step_size": [5, 10]}},
    "sources": {"sources": "signals.csv", "fixed": {"mixing": SADDLE}},
    "observations": {"observations": "signals.csv", "grid": {"step_size": [0.002, 50], "whiteness": [False, True]}},
    "one solver": {"solvers": {"alone": {}}, "fixed": {"mixing": SADDLE}, "grid": {"step_size": [0.002, 0.004]}},
    "one solver in one cell": {"solvers": {"alone": {}}, "fixed": {"mixing": SADDLE}},
    "named solvers": {
        "solvers": {"plain": {}, "paper": {"kicks": True}, "heavy": {"algorithm": "momentum", "batch_size": 20}},
        "fixed": {"mixing": SADDLE, "step_size": 0.004},
        "grid": {"threshold": [0.1, 0.01], "samples": [10000, 40000]},
        "iterations": None,
    },
    "drift": {"fixed": {"mixing": SADDLE, "drift": 2e-5}, "grid": {"step_size": [0.004, 0.01, 5]}},
    "every measure": {
        "fixed": {"mixing": [[1, 0.8], [0.2, 0.6]], "step_size": 0.008, "source_law": {"quantile": "u^1.5"}},
        "grid": {"snr_db": [None, 5], "jump_at": [None, 15000]},
    },
    "no traces": {"fixed": {"mixing": SADDLE}, "record": "none", "trials": 1, "iterations": 1},
}


def start_chromium():
    options = webdriver.ChromeOptions()
    for flag in ["headless", "disable-gpu", "disable-background-networking", "disable-component-update"]:
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.add_argument("--window-size=1200,900")
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


@pytest.fixture(scope="module")
def browser():
    with start_chromium() as driver:
        yield driver


def open_report(browser, folder, kind):
    np.savetxt(folder / "signals.csv", np.random.default_rng(1).laplace(size=(2000, 2)), delimiter=",")
    sweep = {"name": HOSTILE, "trials": 30, "iterations": 4000, **SWEEPS[kind]}
    results = run_sweep(folder, {key: value for key, value in sweep.items() if value is not None})
    if kind == "partial":
        with h5py.File(results, "r+") as file:
            file["status"][:, :, 1, 0] = 0
            file["status"][2:, 1, 0, 0] = 0
    icasweep("report", results)
    browser.get(results.with_suffix(".html").as_uri())


@pytest.mark.parametrize("kind", SWEEPS)
def test_every_choice_draws_cleanly(browser, tmp_path, kind):
    open_report(browser, tmp_path, kind)
    for control in browser.find_elements(By.TAG_NAME, "select"):
        for index in reversed(range(min(4, len(Select(control).options)))):
            browser.execute_script(
                "arguments[0].selectedIndex = arguments[1]; arguments[0].dispatchEvent(new Event('change'))",
                control,
                index,
            )
            drawn = browser.find_element(By.TAG_NAME, "main").get_attribute("innerHTML")
            assert not [word for word in ("NaN", "undefined", "Infinity") if word in drawn]
    assert browser.get_log("browser") == []
    assert browser.find_element(By.TAG_NAME, "h1").text == HOSTILE
    assert not browser.find_elements(By.TAG_NAME, "img")
    assert browser.find_elements(By.ID, "figure-settled")


def test_a_click_chooses_a_cell_and_the_address_keeps_it(browser, tmp_path):
    open_report(browser, tmp_path, "grid")
    captions = set()
    for tile in range(4):
        browser.find_elements(By.CSS_SELECTOR, "#figure-speed-up .clickable")[tile].click()
        captions.add(caption := browser.find_element(By.CSS_SELECTOR, "#settled p").text)
    browser.refresh()
    assert len(captions) == 4
    assert browser.find_element(By.CSS_SELECTOR, "#settled p").text == caption


def test_figures_are_saved_as_svg(browser, tmp_path):
    open_report(browser, tmp_path, "one cell")
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    browser.find_element(By.CSS_SELECTOR, "#settled button").click()
    WebDriverWait(browser, 20).until(lambda _: (tmp_path / "settled.svg").exists())
    figure = ElementTree.parse(tmp_path / "settled.svg").getroot()
    assert figure.tag == "{http://www.w3.org/2000/svg}svg"
    assert "share of trials settled" in figure.itertext()
