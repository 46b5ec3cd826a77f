"""The manual's examples run as written, its links lead somewhere, and its lists agree with the program."""

import json
import re
import shutil
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from analysis_harness import csv_rows, summary_cells
from harness import PROGRAM, ROOT, SWEEPS, icasweep, mpirun, run_sweep
from manual import PAGES, examples, follow
from recordings import mixed_kinds, needs_format, separate, two_laplace, write_edf
from scipy.io import wavfile
from test_rooms import RATE, room
from test_submit import Cluster

NOT_FOLLOWED_HERE = {
    "own-algorithm.md": "test_plug_ins.py follows it, with an installed program",
    "python.md": "tests/python/test_examples.py follows it, with an installed package",
    "study.md": "its sweeps take minutes; test_sweep_language.py runs each of them briefly",
}
USE_AUDIO = {"recordings.md", "data-sweeps.md"}
SOURCE_FOLDERS = ("analysis", "cmake", "experiments", "python", "runner", "scripts", "solver", "tests")
each_page = pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)


def prose_of(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def text_of(name):
    return prose_of(ROOT / "docs" / name)


def links_of(page):
    links = [link.partition("#") for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page))]
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in links]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def missing_from(text, names):
    quoted = {word for code in re.findall(r"`([^`]+)`", text) for word in re.findall(r"[$\w]+", code)}
    return set(names) - quoted


def write_readers_recordings(folder):
    counts = np.round(500 * mixed_kinds(4, 6000)[1])
    write_edf(folder / "eeg.edf", list(zip(["Fp1", "Fz", "Cz", "Pz"], counts, strict=True)))
    np.savetxt(folder / "ecg.csv", two_laplace(6000).T, delimiter=",")
    wavfile.write(folder / "party.wav", RATE, room(2, 2, seed=0).sum(axis=0).T.astype("f4"))
    for seed, name in enumerate(["voice.wav", "music.wav"]):
        wavfile.write(folder / name, RATE, two_laplace(seed=seed)[0].astype("f4"))


@pytest.fixture(scope="module")
def schema():
    return json.loads(icasweep("schema").stdout)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=needs_format("WAV") if page.name in USE_AUDIO else ())
        for page in PAGES
        if examples(page) and page.name not in NOT_FOLLOWED_HERE
    ],
)
def test_a_pages_examples_run(tmp_path, page):
    cluster = Cluster(tmp_path)
    (cluster.tools / "icasweep").symlink_to(Path(PROGRAM).resolve())
    cluster.install("mpirun", f'exec {shutil.which("mpirun")} {" ".join(mpirun(1)[1:-2])} "$@"')
    if page.name in USE_AUDIO:
        write_readers_recordings(cluster.folder)
    follow(page, cluster.folder, cluster.environment)


def test_the_schema_accepts_the_manuals_sweeps(schema):
    # It cannot know a plug-in's constants.
    sweeps = [text for page in PAGES for kind, text, _ in examples(page) if kind == "json" and ".hpp" not in text]
    assert sweeps
    for sweep in sweeps:
        jsonschema.Draft7Validator(schema).validate(json.loads(sweep))


def test_each_override_does_what_the_table_says(tmp_path):
    settings = re.findall(r"^\| `--set '?(.*?)'?` \|", text_of("sweeps.md"), re.MULTILINE)
    arguments = [word for setting in ["iterations=10", *settings] for word in ("--set", setting)]
    icasweep("run", SWEEPS / "quick.json", "-o", tmp_path / "out.h5", *arguments)
    sweep = json.loads(icasweep("status", tmp_path / "out.h5", "--sweep").stdout)
    assert sweep["trials"] == 100
    assert list(sweep["grid"]) == ["mixing", "step_size"] and sweep["grid"]["step_size"] == [0.001, 0.01]
    assert (sweep["fixed"]["kick"], sweep["fixed"]["source_kurtosis"]) == ("rotation", [-1.2, 3])


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in links_of(page):
        assert file.exists()
        assert not anchor or anchor in anchors_of(file), f"{file.name}#{anchor}"


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= {file for file, _ in links_of(PAGES[0])}


@each_page
def test_the_source_files_that_a_page_names_exist(page):
    paths = re.findall(rf"(?<![\w/])(?:{'|'.join(SOURCE_FOLDERS)})/[\w/.-]*\w(?![\w/]*[*$])", page.read_text())
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_pages_that_the_source_names_exist():
    files = [*ROOT.iterdir(), *(path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*"))]
    texts = [path.read_bytes() for path in files if path.is_file() and path.suffix not in (".h5", ".pyc")]
    named = {name.decode() for text in texts for name in re.findall(rb"docs/[\w-]+\.md", text)}
    assert named and [name for name in named if not (ROOT / name).exists()] == []


def test_every_key_of_a_sweep_is_listed_with_its_default(schema):
    sweeps, solver = text_of("sweeps.md"), text_of("solver.md")
    assert not missing_from(sweeps, schema["properties"])
    for name, definition in schema["definitions"].items():
        default = json.dumps(definition.get("default"))
        column = f"`{default}`" if "default" in definition else "required"
        is_in_the_table = re.search(rf"^\| `{name}` \|.*\| {re.escape(column)} \|$", sweeps, re.MULTILINE)
        assert is_in_the_table or f"`{name}` ({default})" in solver, name


def test_every_column_is_described(tmp_path):
    results = run_sweep(tmp_path, {"trials": 2, "iterations": 10, "fixed": {"mixing": {"rotation": 30}}})
    columns = {*csv_rows("summary", results, "--csv")[0], *csv_rows("export", results)[0], *summary_cells(results)[0]}
    stems = {re.sub(r"^(un)?perturbed(_|$)(q10_|median_|q90_)?|_low$|_high$", "", name) for name in columns} - {""}
    assert not missing_from(text_of("analysis.md") + text_of("results.md"), stems)


def test_everything_in_a_separation_file_is_described(tmp_path):
    separation = separate(tmp_path, two_laplace(), "--restarts", 1)
    variables = set(vars(separation)) - {"path", "said", "attributes", "channels", "units"}
    attributes = {name for name in separation.attributes if not name.startswith("_")}
    assert not missing_from(text_of("formats.md"), variables | attributes)
