import pickle

import h5py
import numpy as np
import pandas
import pytest
from harness import icasweep as command
from signals import amari, mixture
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils.estimator_checks import check_estimator

from icasweep import ICA


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_accepts_it():
    check_estimator(ICA())


@pytest.mark.parametrize("seed", range(6))
def test_its_attributes_mean_what_fasticas_do(seed):
    channels = 2 + 3 * seed
    x, mixing = mixture(seed, channels)
    x = np.asfortranarray(x) if seed % 2 else x
    original = x.copy()
    ica = ICA(random_state=seed)
    sources = ica.fit_transform(x)
    assert np.array_equal(x, original)
    np.testing.assert_allclose(np.cov(sources.T, bias=True), np.eye(channels), atol=1e-8)
    np.testing.assert_allclose(sources, (x - ica.mean_) @ ica.components_.T, atol=1e-8)
    np.testing.assert_allclose(ica.inverse_transform(ica.transform(x)), x, atol=1e-8)
    np.testing.assert_allclose(np.cov(ica.whitening_ @ x.T, bias=True), np.eye(channels), atol=1e-8)
    peer = FastICA(whiten="unit-variance", tol=1e-8, random_state=0).fit(x)
    assert amari(ica.components_, peer.mixing_) < 1e-3
    assert amari(ica.components_, mixing) < 0.02


def test_it_gives_the_commands_bits(tmp_path):
    x, _ = mixture(1)
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file["x"] = x
    options = ["--seed", 5, "--components", 3, "--whiteness", "false", "--algorithm", "momentum"]
    command("separate", tmp_path / "x.h5", "-o", tmp_path / "out.h5", *options)
    ica = ICA(3, algorithm="momentum", parameters={"whiteness": np.False_}, random_state=5)
    with h5py.File(tmp_path / "out.h5") as file:
        assert np.array_equal(ica.fit_transform(x[::1, ::1]).T, file["sources"])
        assert np.array_equal(ica.mixing_, file["mixing"])


def test_rank_and_constant_columns_are_told_by_name():
    x, _ = mixture(2, 2)
    table = pandas.DataFrame({"a": x[:, 0], "b": x[:, 1], "sum": -x.sum(1), "flat": 3.0})
    with pytest.warns(UserWarning) as told:
        ica = ICA().fit(table)
    assert "flat is constant" in str(told[0].message) and "rank 2" in str(told[1].message)
    assert list(ica.get_feature_names_out()) == ["ica0", "ica1"]
    np.testing.assert_allclose(ica.inverse_transform(ica.transform(table)), table, atol=1e-9)


@pytest.mark.filterwarnings("ignore:.*variance is kept")
def test_a_share_of_the_variance_chooses_the_fewest_components():
    x, _ = mixture(3, 8)
    shares = np.cumsum(np.linalg.eigvalsh(np.corrcoef(x.T))[::-1]) / 8
    for share in (0.5, 0.9, 0.99):
        assert len(ICA(share).fit(x).components_) == np.searchsorted(shares, share) + 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_components": 9}, "rank is 4"),
        ({"n_components": 0}, "components is 0"),
        ({"n_components": 2.5}, "share of the variance is 2.5"),
        ({"n_components": "all"}, "'all'"),
        ({"algorithm": "infomx"}, "infomax"),
        ({"parameters": {"stepsize": 1}}, "step_size"),
        ({"parameters": {"snr_db": 1}}, "snr_db"),
        ({"parameters": {"step_size": -1}}, "step_size is -1"),
        ({"tol": 0}, "tolerance is 0"),
        ({"max_iter": 0}, "iterations is 0"),
        ({"threads": -1}, "threads is -1"),
        ({"random_state": -1}, "seed"),
    ],
)
def test_faulty_options_are_value_errors(options, message):
    with pytest.raises(ValueError, match=message):
        ICA(**options).fit(mixture(0)[0])


def test_the_iteration_limit_is_told():
    with pytest.warns(ConvergenceWarning, match="limit of 2 iterations"):
        assert ICA(max_iter=2).fit(mixture(0)[0]).n_iter_ == 2


def streamed(x, cuts, ica):
    for part in np.split(x, cuts):
        ica = pickle.loads(pickle.dumps(ica.partial_fit(part)))
    return ica


@pytest.mark.parametrize("algorithm", ["infomax", "momentum", "adam", "easi", "orica", "mm", "saddle_kick"])
def test_a_stream_does_not_depend_on_its_cuts(algorithm):
    x, _ = mixture(4, samples=9000)
    parameters = {"nonlinearity": "tanh"} if algorithm in ("orica", "mm") else None
    cuts = np.r_[1, 2, 7, np.sort(np.random.default_rng(0).choice(np.arange(8, 9000), 40, replace=False))]
    whole, cut = (streamed(x, at, ICA(algorithm=algorithm, parameters=parameters, random_state=0)) for at in ([], cuts))
    assert whole.n_iter_ == cut.n_iter_ == 7000 // 64
    np.testing.assert_allclose(cut.components_, whole.components_, rtol=1e-8, atol=1e-10)
    used = x[: 2000 + 64 * cut.n_iter_]
    np.testing.assert_allclose(cut.transform(used).std(0), 1, atol=1e-2)
    np.testing.assert_allclose(cut.transform(used).mean(0), 0, atol=1e-3)
    np.testing.assert_allclose(cut.components_ @ cut.mixing_, np.eye(4), atol=1e-9)


def test_a_stream_makes_the_updates_of_infomax():
    x, mixing = mixture(5, samples=2700)
    x = x[np.linalg.norm(np.linalg.solve(mixing, (x - x.mean(0)).T), axis=0) < 5][:2640]  # none is drawn in
    ica = ICA(parameters={"nonlinearity": "cubic", "whiteness": True}, random_state=0)
    with pytest.warns(UserWarning, match="does not suit"):
        w = ica.fit(x[:2000]).components_.copy()
    for end in range(2064, 2641, 64):
        y = w @ (x[end - 64 : end] - x[:end].mean(0)).T
        w += 0.01 * (np.eye(4) - (y @ y.T + y**3 @ y.T - y @ (y**3).T) / 64) @ w
    w /= (x @ w.T).std(0)[:, None]
    np.testing.assert_allclose(ica.partial_fit(x[2000:]).components_, w, rtol=1e-5)


def test_a_stream_improves_and_follows_a_jump():
    x, mixing = mixture(6, samples=500_000)
    x -= x.mean(0)
    first = amari(ICA(random_state=0).partial_fit(x[:2000]).components_, mixing)
    settling = ICA(parameters={"step_size": 0.1, "step_decay": "1 / (1 + n / 20)"}, random_state=0)
    assert amari(settling.partial_fit(x).components_, mixing) < first / 5
    ica = ICA(random_state=0).partial_fit(x[:200_000])
    moved = mixing + 0.5 * np.roll(mixing, 1, axis=1)
    assert amari(ica.components_, moved) > 0.1
    assert amari(ica.partial_fit(x[200_000:] @ (moved @ np.linalg.inv(mixing)).T).components_, moved) < 0.02


def test_a_stream_survives_a_step_that_blows_up_and_a_refusal():
    x, mixing = mixture(7, samples=50_000)
    ica = ICA(parameters={"step_size": 30}, random_state=0).partial_fit(x[:3])
    with pytest.raises(NotFittedError):
        ica.transform(x)
    with pytest.raises(ValueError, match="online"):
        ica.set_params(algorithm="picard").partial_fit(x)
    with pytest.warns(ConvergenceWarning, match="blew up"):
        ica.set_params(algorithm="infomax").partial_fit(x[3:])
    assert amari(ica.components_, mixing) < 0.2


def test_missing_values_and_glitches_are_left_out_of_a_fit_and_gaps_out_of_a_stream():
    x, mixing = mixture(8, samples=20_000)
    x = np.column_stack([x, np.full(len(x), np.nan)])
    x[5, 0], x[15_000, 1], x[900, 2] = np.nan, np.inf, 1e4
    with pytest.warns(UserWarning) as told:
        ica = ICA(random_state=0, restarts=2).fit(x)
    said = " ".join(str(warning.message) for warning in told)
    assert "4 is mostly missing" in said and "NaN: 6 and 15001" in said and "others: 901" in said
    assert list(np.flatnonzero(~np.isfinite(ica.transform(x)).all(axis=1))) == [5, 15_000]
    assert ica.agreement_.shape == (4,) and ica.agreement_.min() > 0.99
    for each in (ica, ICA(random_state=0).partial_fit(x)):
        assert amari(each.components_[:, :4], mixing) < 0.02


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_any_layout_of_an_array_gives_the_result_of_its_copy():
    x, _ = mixture(9, samples=2000)
    records = np.zeros(len(x), [("x", "f8", 4), ("marker", "i4")])
    records["x"] = x
    for view in (x[::-1], x[:, ::-1], x[::2, 1:], records["x"], np.broadcast_to(x[:, :1], x.shape), x.astype(">f8")):
        fits = [ICA(random_state=0).fit(each).components_ for each in (view, np.array(view, float, order="C"))]
        assert np.array_equal(*fits)
    masked = np.ma.masked_greater(x, 5)
    assert np.array_equal(*(ICA(random_state=0).fit(each).components_ for each in (masked, masked.filled(np.nan))))


def test_a_stream_may_open_with_silence_and_survives_glitches():
    x, mixing = mixture(10, samples=20_000)
    x[9000, 0], x[9500, 2] = 30 * x[:, 0].std(), 1e6
    ica = streamed(np.vstack([np.zeros((3000, 4)), np.full((10, 4), np.nan), x]), [1000, 3005], ICA(random_state=0))
    assert amari(ica.components_, mixing) < 0.03
    np.testing.assert_allclose(ica.transform(x[10_000:]).std(0), 1, atol=0.05)
    with pytest.raises(ValueError, match="set nonlinearity to tanh"):
        ICA(algorithm="mm").partial_fit(x)
