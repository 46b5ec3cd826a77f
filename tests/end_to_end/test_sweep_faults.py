"""Faulty sweeps get exit code 2, a message with the place and the remedy, and no output."""

import json

import h5py
import jsonschema
import pytest
from harness import icasweep

MIXING = [[1, 1], [-1, 1]]


def fixed(**parameters):
    return {"fixed": {"mixing": MIXING} | parameters}


def grid(**axes):
    return {"fixed": {} if "mixing" in axes else {"mixing": MIXING}, "grid": axes}


def linspace(count):
    return {"linspace": [1, 2, count]}


def refusal(folder, sweep, *arguments):
    (folder / "sweep.json").write_text(sweep if isinstance(sweep, str) else json.dumps(sweep))
    result = icasweep("run", "sweep.json", "-o", "out.h5", *arguments, expect=2, cwd=folder)
    assert [path.name for path in folder.iterdir()] == ["sweep.json"]
    return result.stderr


@pytest.fixture(scope="module")
def schema():
    return jsonschema.Draft7Validator(json.loads(icasweep("schema").stdout))


# The schema must refuse these too.
FAULTS_OF_FORM = [
    (fixed(batch_size=10.5), "fixed.batch_size is 10.5; use a whole number from 1 to 1000000"),
    (grid(batch_size=[1, -1]), "grid.batch_size[1] is -1"),
    (fixed(step_size=0), "fixed.step_size is 0; use a positive number"),
    (fixed(step_size="0.1"), "without quotes"),
    (fixed(step_size=[0.1, 0.2]), "move it to grid"),
    (grid(step_size=0.1), "move it to fixed"),
    (grid(step_size=[]), "grid.step_size is []"),
    (grid(mixing=MIXING), "that is one matrix"),
    (grid(kick={"linspace": [0, 1, 2]}), "use a list of values"),
    (grid(step_size={"logspace": [1, 2, 2]}), "grid.step_size.logspace is an unknown key"),
    (grid(step_size={"linspace": [1, 2]}), "use [first, last, count]"),
    (fixed(stepsize=1), 'fixed.stepsize is an unknown parameter; did you mean "step_size"?'),
    (fixed(kurtosis=1), 'did you mean "source_kurtosis"?'),
    (fixed(learning_rate=1), 'did you mean "step_size"?'),
    (fixed(kick="Rotation"), 'did you mean "rotation"?'),
    (fixed(whiteness=1), "use true or false"),
    (fixed(source_kurtosis=-2.5), "use a number from -2 to 10000"),
    (fixed(source_variance=[1, 0]), "fixed.source_variance[1] is 0"),
    (fixed(mixing=[[1, "a"], [0, 1]]), 'fixed.mixing[0][1] is "a"'),
    (fixed(mixing="room.csv"), '{"file": "room.csv"}'),
    (fixed(mixing={"rotation": 1, "matrix": MIXING}), "exactly one of"),
    (fixed(mixing={"random": {"dimension": 1025}}), "from 2 to 1024"),
    (fixed(initial={"rotation": 1}), "fixed.initial.rotation is an unknown key"),
    (fixed(kick_size={"value": 1}), "fixed.kick_size.name is missing"),
    (grid(trials=[1, 2]), "move it to the top level"),
    (grid(status={"zip": {"kick_size": [1]}}), "a name that is taken"),
    (grid(**{"a/b": {"zip": {"kick_size": [1]}}}), "cannot name an axis"),
    (grid(design={"sobol": {"kick_size": {"linear": [0, 1]}}}), "grid.design.points is missing"),
    (fixed() | {"step_size": 1}, "step_size is a parameter; move it into fixed or grid"),
    (fixed() | {"trails": 1}, 'did you mean "trials"?'),
    (fixed() | {"trials": 0}, "trials is 0"),
    (fixed() | {"seed": -1}, "seed is -1"),
    (fixed() | {"seed": 2**64}, "in digits alone"),
    (fixed() | {"record": {"ici_trials": "most"}}, "record.ici_trials is"),
    (fixed() | {"exclude": [1]}, "exclude[0] is 1"),
    ([], "use an object"),
]

FAULTS_OF_MEANING = [
    ({}, "mixing is missing"),
    ('{"trials": 1,\n}', "line 2, column 1"),
    ('{"fixed": {"kick_size": 1, "kick_size": 2}}', "fixed.kick_size is given twice"),
    ('{"fixed": {"kick_size": 1e999}}', "fixed.kick_size holds 1e999"),
    ('{"seed": 9007199254740993.0}', "in digits alone"),
    (fixed(kick_size=1) | {"grid": {"kick_size": [1]}}, "grid.kick_size is also given as fixed.kick_size"),
    (grid(kick_size=[1, 2, 1.0]), "grid.kick_size[2] is 1, as is grid.kick_size[0]"),
    (grid(kick_decay=["1/k", "1.0 / k"]), "give each value once"),
    (grid(kick_size=[{"name": "a", "value": 1}, {"name": "a", "value": 2}]), "a name of its own"),
    (grid(batch_size={"linspace": [1, 10, 3]}), '5.5, which is not whole; add "round": true'),
    (grid(kick_size={"geomspace": [0, 1, 3]}), "cannot reach or cross zero"),
    (grid(z={"zip": {"kick_size": [1, 2], "step_size": [1]}}), "(2 of kick_size, 1 of step_size)"),
    (grid(z={"zip": {"kick_size": [1, 2]}, "labels": ["a"]}), "a list of 2 names"),
    (grid(z={"sobol": {"batch_size": {"linear": [1, 3]}}, "points": 8}), "use fewer points"),
    (fixed(mixing=[[1, 2], [2, 4]]), "singular"),
    (fixed(mixing=[[1, 0, 0], [0, 0, 0], [0, 0, 1]]), "singular"),
    (fixed(mixing=[[1, 2, 3], [4, 5, 6], [7, 8, 9]]), "singular"),
    (fixed(mixing=[[1, 2], [3, 4, 5]]), "fixed.mixing[1] is [3,4,5]; the matrix has 2 rows"),
    (fixed(mixing={"file": "absent.csv"}), 'fixed.mixing.file is "absent.csv"; the file cannot be read'),
    (fixed(source_kurtosis=[1, 1, 1]), "suits 3 sources, but fixed.mixing has 2"),
    (grid(mixing=[MIXING, {"random": {"dimension": 3}}], initial=[MIXING]), "but grid.mixing[1] has 3"),
    (fixed(mixing={"random": {"dimension": 17}}, batch_size=1e6), "suits at most 16 sources"),
    (fixed(step_decay="1/(n-1)"), "gives inf at n = 1"),
    (fixed(step_decay="1-n/1e9") | {"iterations": 2e9}, "not negative"),
    (fixed(step_decay="1/k"), "k is an unknown variable; use n"),
    (fixed(kick_decay="sqr(k)"), 'did you mean "sqrt"?'),
    (fixed(kick_times="k-1"), "the first kick needs 1 or more"),
    (fixed(kick_times="sqrt(k)"), "it gives 1 at k = 1 and 1 at k = 2"),
    (fixed(kick_times="min(k, 1e6)") | {"iterations": 2e9}, "rises with each k"),
    (grid(kick_size=[1, 2]) | {"exclude": "kick_sise > 1"}, 'did you mean "kick_size"?'),
    (grid(kick_size=[1, 2]) | {"exclude": "kick == 'aditive'"}, 'did you mean "additive"?'),
    (grid(kick_size=[1, 2]) | {"exclude": "kick == 1"}, "kick == 'additive'"),
    (grid(kick_size=[1, 2]) | {"exclude": "kick_size"}, "use a comparison"),
    (grid(kick_size=[1, 2]) | {"exclude": "kick_size > 0"}, "leaves no cell"),
    (fixed() | {"record": {"checkpoints": [5, 20001]}}, "record.checkpoints[1] is 20001"),
    (fixed() | {"record": {"checkpoints": [5, 5]}}, "ascending"),
    # Limits
    ("[" * 10_000, "nested more than 32 deep"),
    (grid(step_size=linspace(1e15)), "from 1 to 100000"),
    (grid(step_size=linspace(1000), kick_size=linspace(1000), max_norm=linspace(11)), "1000 x 1000 x 11"),
    (grid(step_size=linspace(1000)) | {"trials": 2e9}, "the limit is 10 TB"),
    (fixed() | {"iterations": 1e8, "record": "all"}, "record.checkpoints"),
    (fixed(step_decay="(" * 2000), "at most 1000 characters"),
]


@pytest.mark.parametrize(("sweep", "message"), FAULTS_OF_FORM, ids=[message for _, message in FAULTS_OF_FORM])
def test_parser_and_schema_refuse_a_wrong_form(tmp_path, schema, sweep, message):
    assert message in refusal(tmp_path, sweep)
    assert not schema.is_valid(sweep)


@pytest.mark.parametrize(("sweep", "message"), FAULTS_OF_MEANING, ids=[message for _, message in FAULTS_OF_MEANING])
def test_parser_refuses_a_wrong_meaning(tmp_path, sweep, message):
    assert message in refusal(tmp_path, sweep)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("trials", "write key=value"),
        ("stepsize=1", '"step_size"'),
        ("stepsize=null", '"step_size"'),
        ("source_kurtosis=[0,3]", "grid.source_kurtosis for an axis"),
        ("step_size=[1,", "--set"),
        ("mixing.rotation=3", "has no keys"),
    ],
)
def test_wrong_set(tmp_path, assignment, message):
    assert message in refusal(tmp_path, fixed(), "--set", assignment)


def test_all_faults_come_at_once(tmp_path):
    sweep = fixed(mixing=[[1, 2], [2, 4]]) | {"grid": {"step_size": [0.1, 0.2, -0.1], "kick_sise": [1]}}
    assert refusal(tmp_path, sweep).splitlines() == [
        "icasweep: sweep.json has 3 faults:",
        '  grid.kick_sise is an unknown parameter; did you mean "kick_size"?',
        "  fixed.mixing is [[1,2],[2,4]]; it is singular, or nearly so; use independent rows, "
        "with a condition number below 1e+12",
        "  grid.step_size[2] is -0.1; use a positive number",
    ]


def test_hdf5_in_place_of_a_sweep_is_recognised(tmp_path):
    h5py.File(tmp_path / "results.h5", "w").close()
    assert "results.h5: the file is HDF5" in icasweep("plan", tmp_path / "results.h5", expect=2).stderr


def test_a_flood_of_faults_is_cut_short(tmp_path):
    assert len(refusal(tmp_path, grid(step_size=[-1] * 10_000)).splitlines()) == 51
