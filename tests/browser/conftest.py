"""One headless Chromium for all the tests. They fail without it: see `scripts/install-packages browser`."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

sys.path.append(str(Path(__file__).parents[1] / "end_to_end"))
from examples import Examples  # noqa: E402
from page import Page  # noqa: E402


@pytest.fixture(scope="session")
def browser():
    # Given no driver, Selenium would try to download one.
    driver = shutil.which("chromedriver")
    assert driver, "chromedriver is not on PATH"
    options = webdriver.ChromeOptions()
    for flag in ["headless", "disable-gpu", "disable-background-networking", "disable-component-update"]:
        options.add_argument(f"--{flag}")
    # A container's /dev/shm is small, and an animated scroll would be measured half way.
    options.add_argument("--disable-dev-shm-usage")
    options.add_argument("--disable-smooth-scrolling")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    with webdriver.Chrome(service=Service(driver), options=options) as chromium:
        yield chromium


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    return Examples(tmp_path_factory.mktemp("examples"))


@pytest.fixture
def page(browser, tmp_path):
    yield Page(browser, tmp_path)
    assert browser.get_log("browser") == []
