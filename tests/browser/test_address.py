"""The address keeps the whole view."""


def state(page):
    """All that the reader sees."""
    drawn = page.each("main", "e.innerHTML.replace(/clip-\\d+|<title>.*?<.title>/gs, '')")
    return drawn, page.each("select", "e.value"), page.run("return scrollY")


def test_a_reload_brings_back_the_same_view_in_the_same_place(page, examples):
    page.open(examples["rivals"], address="cell=2")
    choices = {
        "ranked": "problem 1: threshold=0.01",
        "baseline": "heavy",
        "solver": "paper",
        "axis": "linear",
        "trial": "2",
        "across": "solver",
        "up": "threshold",
        "map": "median final_ici (challenger)",
        "second": "share settled (baseline)",
        "effect": "median mean_ici over all solvers",
    }
    for choice, label in choices.items():
        page.choose(choice, label)
    page.click("#figure-first-map .clickable", 6)
    before = state(page)
    assert page.texts("#settled .subject") == ["picard against heavy, in cell 2: threshold=0.1, step_size=0.008"]
    page.browser.refresh()
    page.wait_for_frame()
    assert state(page) == before


def test_a_click_does_not_move_the_map(page, examples):
    page.open(examples["grid"], address="cell=0&across=step_size&up=whiteness")
    page.click("#figure-first-map .clickable", 0)
    top = page.each("#figure-first-map", "e.getBoundingClientRect().top")
    # The figures above it give way to a short note.
    page.each("#figure-first-map .clickable", "e")[3].click()
    assert "excludes this cell" in page.find("#settled").text
    assert abs(page.each("#figure-first-map", "e.getBoundingClientRect().top")[0] - top[0]) <= 1


def test_back_and_forward_step_through_the_choices(page, examples):
    page.open(examples["grid"], address="cell=0")
    page.choose("axis-1", "0.004")
    page.choose("across", "whiteness")
    across, subject = page.each("#choice-across", "e.value"), page.texts("#settled .subject")
    page.browser.back()
    assert page.each("#choice-across", "e.value") != across and page.texts("#settled .subject") == subject
    page.browser.back()
    assert "in cell 0:" in page.texts("#settled .subject")[0]
    page.browser.forward()
    page.browser.forward()
    assert (page.each("#choice-across", "e.value"), page.texts("#settled .subject")) == (across, subject)


def test_an_address_may_be_short_or_wrong(page, examples):
    page.open(examples["grid"], address="cell=5&axis=linear&trial=1")
    assert "in cell 5:" in page.texts("#settled .subject")[0]
    assert page.each("#choice-axis, #choice-trial", "e.value") == ["linear", "1"]
    page.open(examples["rivals"], address="cell=-3&baseline=9&solver=x&at=%&problem=1.5&across=&map=constructor")
    assert page.find("#figure-settled") and page.find("#figure-first-map")
    page.open(examples["eeg"], address="from=1e99&to=x&components=0-7")
    assert "In view: 0 to 119.996 s" in page.find(".window").text
