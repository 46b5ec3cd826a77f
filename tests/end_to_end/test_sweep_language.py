"""The sweep language as users meet it: the shipped sweeps, and each form through to results."""

import json
import re

import jsonschema
import numpy as np
import pytest
import xarray as xr
from harness import ROOT, SWEEPS, icasweep, result_bits, run_sweep
from scipy.stats import qmc

MIXING = [[1, 1], [-1, 1]]
SHORT = {"trials": 3, "iterations": 200}


def without_comments(text):
    return re.sub(r'("(?:\\.|[^"\\])*")|//.*|/\*[\s\S]*?\*/', lambda match: match[1] or "", text)


def load(path):
    return xr.load_dataset(path, engine="h5netcdf")


@pytest.fixture(scope="module")
def schema():
    document = json.loads(icasweep("schema").stdout)
    jsonschema.Draft7Validator.check_schema(document)
    return jsonschema.Draft7Validator(document)


def check_and_run(text, schema, folder, *settings):
    """Checks a sweep against the schema, runs as few trials of it as it allows, and gives the results' path."""
    schema.validate(json.loads(without_comments(text)))
    folder.mkdir(exist_ok=True)
    (folder / "sweep.json").write_text(text)
    fewest = 16 if '"race"' in text else 1
    arguments = [word for setting in (f"trials={fewest}", *settings) for word in ("--set", setting)]
    icasweep("run", "sweep.json", "-o", "out.h5", *arguments, cwd=folder)
    assert 0 not in result_bits(folder / "out.h5")["status"]
    return folder / "out.h5"


@pytest.mark.parametrize("path", sorted(SWEEPS.rglob("*.json")), ids=lambda path: path.name)
def test_shipped_sweep(tmp_path, schema, path):
    text = path.read_text()
    check_and_run(text, schema, tmp_path, "iterations=6000" if "jump_at" in text else "iterations=200")


def test_every_form_at_once(tmp_path, schema):
    check_and_run((ROOT / "tests/experiments/fuzz_seeds/every_form.json").read_text(), schema, tmp_path)


def test_init_writes_a_sweep_whose_comments_are_true(tmp_path, schema):
    icasweep("init", cwd=tmp_path)
    text = (tmp_path / "sweep.json").read_text()
    assert text == icasweep("init", "-").stdout
    constants = (ROOT / "docs/solver.md").read_text()
    assert all(f'"{name}":' in text or f"`{name}` (" in constants for name in schema.schema["definitions"])
    uncommented = re.sub(r'// (?="(?!exclude|solvers))', "", text)
    plain = check_and_run(text, schema, tmp_path / "plain")
    assert result_bits(check_and_run(uncommented, schema, tmp_path / "uncommented")) == result_bits(plain)
    named = check_and_run(text.replace('// "solvers', '"solvers'), schema, tmp_path / "named")
    assert list(load(named).solver) == ["plain", "paper", "heavy"]
    excluding = check_and_run(text.replace('// "exclude', '"exclude'), schema, tmp_path / "excluding")
    assert (load(excluding).status == 4).sum() == 2


def test_init_keeps_an_existing_file(tmp_path):
    (tmp_path / "mine.json").write_text("mine")
    assert "exists" in icasweep("init", tmp_path / "mine.json", expect=2).stderr
    assert (tmp_path / "mine.json").read_text() == "mine"


def test_windows_text_and_matrix_files_give_the_plain_results(tmp_path):
    plain = run_sweep(tmp_path, SHORT | {"fixed": {"mixing": [[1, 0.5], [-1, 1]], "initial": [[2, 0], [0.25, 1]]}})
    folder = tmp_path / "inputs"
    folder.mkdir()
    (folder / "a.csv").write_text("Room 3\ns1;s2\n1;0,5\n-1;1\n", encoding="utf-8-sig", newline="\r\n")
    np.savetxt(folder / "w.txt", [[2, 0], [0.25, 1]], header="start")
    text = json.dumps(SHORT | {"fixed": {"mixing": {"file": "a.csv"}, "initial": {"file": "w.txt"}}}, indent=1)
    (folder / "s.json").write_text(f"// ν\n{text} /* end */", encoding="utf-8-sig", newline="\r\n")
    icasweep("run", folder / "s.json", "-o", tmp_path / "saved.h5")
    assert result_bits(tmp_path / "saved.h5") == result_bits(plain)

    (folder / "a.csv").write_text("1,2\n3,4\n")
    icasweep("run", folder / "s.json", "-o", tmp_path / "saved.h5", expect=2)
    (folder / "a.csv").unlink()
    icasweep("summary", tmp_path / "saved.h5")


def test_a_large_seed_is_kept_exactly(tmp_path):
    seeds = (2**53, 2**53 + 1, 2**64 - 1)
    runs = [run_sweep(tmp_path, SHORT | {"seed": seed, "fixed": {"mixing": MIXING}}, name=str(seed)) for seed in seeds]
    assert len({result_bits(path)["final_ici"] for path in runs}) == len(seeds)


def test_ranges_can_be_selected_by_typed_values(tmp_path):
    axes = {
        "step_size": {"geomspace": [1e-4, 1e-1, 4]},
        "kick_size": {"linspace": [0.1, 0.3, 3]},
        "batch_size": {"geomspace": [1, 100, 5], "round": True},
    }
    results = load(run_sweep(tmp_path, SHORT | {"fixed": {"mixing": MIXING}, "grid": axes}))
    assert list(results.step_size) == [1e-4, 1e-3, 1e-2, 1e-1]
    assert list(results.kick_size) == [0.1, 0.2, 0.3]
    assert list(results.batch_size) == [1, 3, 10, 32, 100]


def test_a_zip_is_the_diagonal_of_its_grid(tmp_path):
    axes = {"step_size": [0.001, 0.002], "kick": ["additive", "rotation"]}
    base = SHORT | {"fixed": {"mixing": MIXING}}
    full = load(run_sweep(tmp_path, base | {"grid": axes}, name="full"))
    zipped = load(run_sweep(tmp_path, base | {"grid": {"pair": {"zip": axes, "labels": ["a", "b"]}}}))
    assert list(zipped.pair) == ["a", "b"]
    diagonal = full.final_ici.sel(step_size=zipped.step_size, kick=zipped.kick)
    np.testing.assert_array_equal(zipped.final_ici, diagonal)


def test_a_design_follows_scipys_sobol_sequence(tmp_path):
    members = {"kick_size": {"linear": [0, 2]}, "kick_noise": ["sign", "uniform"], "step_size": {"log": [1e-4, 1e-2]}}
    sweep = SHORT | {"fixed": {"mixing": MIXING}, "grid": {"design": {"sobol": members, "points": 32}}}
    results = load(run_sweep(tmp_path, sweep))
    step, noise, size = qmc.Sobol(3, scramble=False).random(32).T
    np.testing.assert_allclose(results.step_size, 1e-4 * 100**step, rtol=1e-11)  # values are rounded to 12 digits
    assert list(results.kick_noise) == ["sign" if share < 0.5 else "uniform" for share in noise]
    np.testing.assert_array_equal(results.kick_size, 2 * size)


def test_zips_designs_names_and_exclusions_extend_and_reach_the_analysis(tmp_path):
    def sweep(points, pairs, exclude, reorder):
        design = {"step_size": {"log": [1e-4, 1e-2]}, "kick_size": {"linear": [0, 2]}}
        pair = {"mixing": [MIXING, {"name": "big", "random": {"dimension": 3}}][:pairs], "batch_size": [5, 20][:pairs]}
        axes = {"design": {"sobol": dict(reorder(design.items())), "points": points}, "pair": {"zip": pair}}
        return SHORT | {"grid": axes, "exclude": exclude}

    run_sweep(tmp_path, sweep(4, 1, "kick_size > 0.7", reversed))
    larger = sweep(8, 2, "kick_size > 1.2 && mixing == 'big'", list)
    extended = run_sweep(tmp_path, larger)
    assert result_bits(extended) == result_bits(run_sweep(tmp_path, larger, name="fresh"))
    results = load(extended)
    assert ((results.status == 4) == ((results.kick_size > 1.2) & (results.mixing == "big"))).all()
    cells = json.loads(icasweep("summary", extended, "--json").stdout)["cells"]
    assert sum(cell["parameters"]["batch_size"] == 5 for cell in cells) == 8
    icasweep("report", extended, "-o", tmp_path / "report.html")


def test_every_command_has_help_with_an_example():
    commands = re.findall(r"^  (\w+)  ", icasweep("--help").stdout.lower().split("subcommands:")[1], re.MULTILINE)
    assert {"run", "init", "schema"} <= set(commands)
    for command in commands:
        assert f"icasweep {command} " in icasweep(command, "--help").stdout.split("Example")[1]
