"""What must hold of every report, whatever is chosen and however narrow the screen."""

import pytest
from examples import HOSTILE, RECORDINGS, SWEEPS
from selenium.webdriver import ActionChains, Keys

# Takes each select through its first and last options, and gives what was wrong after any of them.
TRY_CHOICES = """
const faults = [];
const check = (when) => {
  const page = document.documentElement;
  const marks = document.querySelector("main").innerHTML.match(/(?<!are )NaN|undefined|Infinity|<img/);
  if (marks) faults.push(`${when}: ${marks}`);
  if (page.scrollWidth > page.clientWidth) faults.push(`${when}: the page overflows`);
};
check("at first");
for (const id of [...document.querySelectorAll("select")].map((select) => select.id).reverse()) {
  for (const index of new Set([(document.getElementById(id)?.length ?? 1) - 1, 0])) {
    const select = document.getElementById(id);
    if (!select || select.selectedIndex === index) continue;
    select.selectedIndex = index;
    select.dispatchEvent(new Event("change"));
    check(`${id} ${index}`);
  }
}
return faults;
"""
# The labels that are drawn smaller than 10 pixels, or that leave their figure.
ILLEGIBLE = """
return [...document.querySelectorAll("svg text")].filter((text) => {
  const [box, figure] = [text, text.ownerSVGElement].map((element) => element.getBoundingClientRect());
  const { a, b } = text.getScreenCTM();
  const size = parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
  const outside = box.left < figure.left - 1 || box.right > figure.right + 1 || box.bottom > figure.bottom + 1;
  return text.textContent && (size < 10 || outside);
}).map((text) => `${text.ownerSVGElement.id}: ${text.textContent}`);
"""


@pytest.mark.parametrize("kind", [*SWEEPS, *RECORDINGS])
def test_every_page_draws_cleanly_and_fits_a_phone(page, examples, kind):
    page.open(examples[kind])
    assert page.run(ILLEGIBLE) == []
    assert page.find("#figure-settled, #figure-waveforms")
    assert kind in RECORDINGS or page.find("h1").text == HOSTILE
    page.resize(400)
    page.wait_for_frame()
    assert page.run(ILLEGIBLE) == []
    assert page.run(TRY_CHOICES) == []
    assert page.run(ILLEGIBLE) == []


def test_focus_never_hides_under_the_bar(page, examples):
    page.open(examples["grid"])
    page.run("arguments[0].focus()", page.find("#figure-paths + figcaption button"))
    # The control before this one is on the screen, but under the bar.
    page.run("scrollBy(0, arguments[0].getBoundingClientRect().top - 10)", page.find("#choice-trial"))
    for _ in range(6):
        ActionChains(page.browser).key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(Keys.SHIFT).perform()
        page.wait_for_frame()
        (bar,), (focus,) = (page.each(part, "e.getBoundingClientRect()") for part in (".sticky", ":focus"))
        assert bar["top"] == 0 and focus["top"] >= bar["bottom"]


def test_a_choice_keeps_the_focus(page, examples):
    page.open(examples["rivals"], address="cell=0")
    page.find("#choice-axis-1").send_keys(Keys.DOWN)
    ActionChains(page.browser).send_keys(Keys.DOWN).perform()
    assert page.address()["cell"] == "2"


def test_long_labels_stay_distinct(page, examples):
    for width in 1280, 400:
        page.open(examples["long labels"], address="across=step_size&up=mixing", width=width)
        for labels in page.texts("#figure-first-map .tick text"), page.options("axis-0"):
            cut = [label for label in labels if "…" in label]
            assert [[digit for digit in label if digit.isdigit()] for label in cut] == [["1"], ["2"], ["3"]]
    page.open(examples["sixteen"], width=400)
    assert len({label for label in page.texts("#figure-ranking .tick text") if "…" in label}) == 16
    assert len(set(page.options("baseline"))) == 16


def test_a_saved_figure_says_what_it_shows(page, examples):
    page.open(examples["rivals"], address="cell=4&baseline=1&solver=3")
    text = page.saved_text("settled")
    assert "share of trials settled" in text and HOSTILE in text
    assert "picard against paper, in cell 4: threshold=0.01, step_size=0.004" in text
    page.open(examples["eeg"], address="components=2&from=500&to=1000")
    assert "Components 2, 2 to 4 s" in page.saved_text("waveforms")
