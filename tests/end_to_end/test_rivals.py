"""Other algorithms and typed scores, as a user meets them."""

import h5py
import numpy as np
import pytest
from analysis_harness import csv_rows, strict_json, summary_cells
from harness import icasweep, mpirun, result_bits, run_sweep, write_sweep
from scipy import integrate

LAPLACE = {"mixing": [[1, 0.6], [-0.4, 0.9]], "source_kurtosis": 3, "nonlinearity": "tanh"}
NAMES = ["infomax", "easi", "momentum", "adam", "orica", "mm", "saddle_kick", "fastica", "picard"]
ALL = {
    "trials": 40,
    "iterations": 2000,
    "solvers": {**{name: {"algorithm": name} for name in NAMES}, "guided": {"kick": "guided"}},
    "fixed": LAPLACE,
    "grid": {"step_size": [0.005, 0.02]},
    "record": {"checkpoints": 10},
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return run_sweep(tmp_path_factory.mktemp("rivals"), ALL)


def refusal(folder, sweep, command="run"):
    output = ("-o", folder / "out.h5") if command == "run" else ()
    said = icasweep(command, write_sweep(folder / "sweep.json", sweep), *output, expect=2).stderr
    assert not (folder / "out.h5").exists()
    return said


def test_work_stands_beside_samples_wherever_they_are_read_again(results):
    rows = csv_rows("export", results)
    for cell in summary_cells(results):
        medians = [
            np.median(
                [float(r["work_to_settle"]) for r in rows if r["solver"] == name and int(r["cell"]) == cell["cell"]]
            )
            for name in ("infomax", cell["challenger"])
        ]
        if np.isfinite(medians).all():
            assert cell["work_speed_up"] == pytest.approx(medians[0] / medians[1], rel=1e-6)
        if cell["challenger"] in ("fastica", "picard", "guided"):
            assert cell["work_speed_up_low"] < cell["work_speed_up"] < cell["speed_up"] / 3
        else:
            assert cell["work_speed_up"] == cell["speed_up"]
    text = icasweep("summary", results).stdout
    assert "in work (95%)" in text and "median work" in text
    assert '"work_speed_up"' in icasweep("report", results, "-o", "-").stdout


def test_an_axis_that_an_algorithm_lacks_changes_nothing_for_it(results):
    with h5py.File(results) as file:
        ici = file["final_ici"][()]
    for index, name in enumerate(NAMES):
        assert (ici[:, index, 0] == ici[:, index, 1]).all() == (name in ("orica", "mm", "fastica", "picard"))


def test_the_ranking_gives_no_best_value_of_a_parameter_that_an_algorithm_lacks(results):
    ranking = strict_json(icasweep("summary", results, "--json").stdout)["ranking"]
    lacking = {rank["solver"] for rank in ranking if rank["parameters"]["step_size"] is None}
    assert lacking == {"orica", "mm", "fastica", "picard"}


def test_every_algorithm_has_the_same_bits_under_mpi_and_in_a_replay(results, tmp_path):
    icasweep("run", write_sweep(tmp_path / "s.json", ALL), "-o", tmp_path / "mpi.h5", launcher=mpirun(2))
    assert result_bits(tmp_path / "mpi.h5") == result_bits(results)
    said = icasweep("replay", results, "--cell", 1, "--trial", 7, "-o", tmp_path / "t.h5").stderr
    assert said.count("bit for bit") == len(ALL["solvers"])
    icasweep("plan", tmp_path / "s.json")


def test_theory_speaks_only_of_what_it_describes(tmp_path):
    sweep = write_sweep(tmp_path / "s.json", ALL)
    assert "Some runs are left out" in icasweep("theory", sweep).stdout
    assert "no other algorithm" in icasweep("theory", sweep, "--where", "solver=adam", expect=2).stderr


def test_the_ranking_holds_every_solver_to_one_standard(tmp_path):
    # At the larger step noise unsettles the trials of both, but theory could say so only of infomax.
    solvers = {"infomax": {}, "easi": {"algorithm": "easi"}}
    fixed = {"mixing": LAPLACE["mixing"], "whiteness": True}
    sweep = {
        "trials": 200,
        "iterations": 1500,
        "solvers": solvers,
        "fixed": fixed,
        "grid": {"step_size": [0.004, 0.013]},
    }
    summary = strict_json(icasweep("summary", run_sweep(tmp_path, sweep), "--json").stdout)
    slow, fast = (cell["easi"]["median_settled_at"] for cell in summary["cells"])
    assert fast < slow
    assert [rank["parameters"]["step_size"] for rank in summary["ranking"]] == [0.004, 0.004]


@pytest.mark.parametrize(
    "fixed, solver, reason",
    [
        ({"nonlinearity": "cubic"}, {"algorithm": "mm"}, "needs a score for super-Gaussian"),
        ({"nonlinearity": {"formula": "y^3"}}, {"algorithm": "mm"}, "needs a score for super-Gaussian"),
        ({"mixing": {"random": {"dimension": 200}}}, {"algorithm": "mm"}, "at most 128 sources"),
        ({}, {"algorithm": "mm", "step_size": 0.1}, "mm has no step_size"),
        ({"whiteness": True}, {"algorithm": "easi"}, "easi has no whiteness"),
        ({}, {"algorithm": "fastica", "kicks": True}, "would undo any kick"),
        ({"batch_size": 100_000}, {"algorithm": "picard"}, "holds all its samples"),
        ({"adam_beta1": 0.5}, {}, 'only "algorithm": "adam" has it'),
        ({"nonlinearity": {"formula": "y^3"}}, {"kick": "guided"}, "a formula does not give"),
    ],
)
def test_a_combination_that_makes_no_sense_is_refused(tmp_path, fixed, solver, reason):
    assert reason in refusal(tmp_path, {"fixed": {**LAPLACE, **fixed}, "solvers": {"one": solver}})


@pytest.mark.parametrize("name", NAMES[1:])
def test_separate_reaches_one_answer_by_any_algorithm(tmp_path, name):
    recording = tmp_path / "mixed.csv"
    np.savetxt(recording, np.random.default_rng(1).laplace(size=(3000, 3)) @ (np.eye(3) + 0.4), delimiter=",")
    found = []
    for algorithm in ("infomax", name):
        options = ("--algorithm", algorithm, "--nonlinearity", "tanh", "--kick-size", 0)
        icasweep("separate", recording, "-o", tmp_path / f"{algorithm}.h5", *options)
        with h5py.File(tmp_path / f"{algorithm}.h5") as file:
            found.append(file["sources"][()])
    np.testing.assert_allclose(*found, atol=1e-3)


def typed(formula, **more):
    return {"trials": 20, "iterations": 300, "fixed": {**LAPLACE, "nonlinearity": {"formula": formula}, **more}}


@pytest.mark.parametrize("precision, tolerance", [("double", 1e-9), ("mixed", 1e-3)])
@pytest.mark.parametrize("dimension", [2, 6, 27])
@pytest.mark.parametrize(
    "name, formulas",
    [
        ("tanh", ["tanh(y)", "sinh(y)/cosh(y)", "sign(y)*(1-2/(1+exp(2*abs(y))))"]),
        ("cubic", ["y^3", "-(-y)**3", "(y>0)*abs(y)^(1.5*2.0000000000001)+min(y,0)*sqrt(y^4)", "y*exp(log(1+y^2))-y"]),
    ],
)
def test_a_typed_score_follows_the_built_in_one(tmp_path, name, formulas, dimension, precision, tolerance):
    fixed = {"mixing": {"random": {"dimension": dimension}}, "precision": precision, "kick_size": 0.02}
    grid = {"nonlinearity": [name, *({"formula": text} for text in formulas)], "algorithm": ["infomax", "easi"]}
    with h5py.File(run_sweep(tmp_path, {"trials": 3, "iterations": 200, "fixed": fixed, "grid": grid})) as file:
        ici = file["final_ici"][()]
    assert np.isfinite(ici).all()
    np.testing.assert_allclose(ici, np.broadcast_to(ici[:, :, :1], ici.shape), rtol=tolerance)


@pytest.mark.parametrize(
    "formula, cause",
    [
        ("1/y", "not finite at y = 0"),
        ("tanh(y)/y", "not finite at y = 0"),
        ("1/(y-0.3217)^2", "not finite at y = 0.3217"),
        ("log(abs(y+2.5))", "not finite at y = -2.5"),
        ("sqrt(y)", "not finite at y = 0"),
        ("y^1.5", "not finite"),
        ("exp(y^2)", "not finite at y = 26.6"),
        ("3", "a formula in y"),
        ("y-y", "0 everywhere"),
        ("x^3", "x is an unknown variable"),
        ("tanh y", "correct the formula"),
        ("y>0 ? 1 : -1", "multiply by comparisons"),
        ("+".join(["y*2"] * 40), "at most 63 operations"),
    ],
)
def test_a_faulty_formula_is_refused(tmp_path, formula, cause):
    said = refusal(tmp_path, typed(formula))
    assert "fixed.nonlinearity.formula" in said and cause in said


def test_a_formula_that_float32_cannot_hold_gets_double_precision(tmp_path):
    formula = "(exp(y)-exp(-y))/(exp(y)+exp(-y))"
    double = run_sweep(tmp_path, typed(formula, precision="double"), name="double")
    assert result_bits(run_sweep(tmp_path, typed(formula))) == result_bits(double)


def test_theory_takes_a_typed_score(tmp_path):
    def theory(sweep):
        return strict_json(icasweep("theory", write_sweep(tmp_path / "s.json", sweep), "--json").stdout)[0]

    built_in, same = theory({"fixed": LAPLACE}), theory(typed("tanh(y)"))
    for rule in ("plain", "whiteness"):
        for key in ("lambda", "kappa", "step_limit"):
            assert same["separation"][rule][key] == pytest.approx(built_in["separation"][rule][key], rel=1e-7)
    assert same["noise_floor"] == pytest.approx(built_in["noise_floor"], rel=1e-6)

    gauss = theory(typed("y*exp(-y^2/2)", whiteness=True))["separation"]
    kappa, _ = integrate.quad(lambda y: (1 - 2 * y * y) * np.exp(-y * y / 2 - 2**0.5 * y) * 2**0.5, 0, np.inf)
    assert gauss["whiteness"]["kappa"] == pytest.approx([kappa] * 2, rel=1e-6)
    assert gauss["whiteness"]["stable"] and not gauss["plain"]["stable"]
    assert "no separating equilibrium" in icasweep("theory", tmp_path / "s.json").stdout
    assert summary_cells(run_sweep(tmp_path, typed("y*exp(-y^2/2)")))[0]["flag"] == "unstable"
    for outside in ("sign(y)", "y^2"):
        assert "odd and has no jumps" in refusal(tmp_path, typed(outside), "theory")
