"""MNE has no hook for another solver, so these pin what we rely on of its ICA object."""

import mne
import numpy as np
import pytest
from signals import amari, eeg

import icasweep

pytestmark = pytest.mark.filterwarnings("ignore:.*(high-pass|baseline)")
mne.set_log_level("warning")


def error_of(cleaned, brain):
    difference = cleaned - brain
    return difference.std(axis=1).max() / brain.std()


def test_it_has_the_attributes_of_mnes_own_fit():
    raw, _, _ = eeg()
    ours = icasweep.mne.fit(raw, 6)
    theirs = mne.preprocessing.ICA(6, method="infomax", random_state=0, max_iter=3).fit(raw)
    assert type(ours) is type(theirs)
    assert vars(ours).keys() == vars(theirs).keys()
    for name, value in vars(theirs).items():
        assert np.shape(value) == np.shape(getattr(ours, name)) if isinstance(value, np.ndarray) else True, name
    for name in ("n_samples_", "n_components_", "ch_names", "current_fit", "_ica_names"):
        assert getattr(ours, name) == getattr(theirs, name)
    np.testing.assert_allclose(ours.pre_whitener_, theirs.pre_whitener_)


@pytest.mark.parametrize("n_components", [None, 9, 0.999])
def test_a_blink_is_found_mapped_removed_and_saved(n_components, tmp_path):
    raw, brain, weights = eeg(1)
    before = raw.get_data()
    ica = icasweep.mne.fit(raw, n_components)
    assert np.array_equal(raw.get_data(), before)
    np.testing.assert_allclose(ica.apply(raw.copy()).get_data(), before, atol=1e-14)
    np.testing.assert_allclose(ica.get_sources(raw).get_data().std(axis=1), 1, atol=0.1)
    assert np.corrcoef(ica.get_components()[:, 0], weights)[0, 1] > 0.999
    ica.exclude = [0]
    ica.plot_components([0], show=False)
    ica.save(tmp_path / "eeg-ica.fif")
    for each in (ica, mne.preprocessing.read_ica(tmp_path / "eeg-ica.fif")):
        assert error_of(each.apply(raw.copy()).get_data(), brain) < (0.05 if n_components is None else 0.2)


def test_bad_channels_spans_and_picks_are_left_out():
    raw, _, _ = eeg(2)
    raw.set_annotations(mne.Annotations([10], [5], ["BAD_movement"]))
    raw.info["bads"] = ["C3"]
    expected = icasweep.mne.fit(raw)
    noise = np.random.default_rng(0).normal(size=(10, raw.n_times))
    raw[:, 2000:3000], raw[4, :] = noise[:, 2000:3000], noise[4]
    ica = icasweep.mne.fit(raw)
    assert ica.n_samples_ == raw.n_times - 1000 and "C3" not in ica.ch_names
    ours, theirs = (each.unmixing_matrix_ @ each.pca_components_ for each in (ica, expected))
    assert amari(ours, np.linalg.inv(theirs)) < 1e-12
    assert icasweep.mne.fit(raw, picks=["Fp1", "F4", "O1"], stop=5.0, decim=2).n_samples_ == 500


@pytest.mark.parametrize("projection", [False, True])
def test_an_average_reference_costs_one_component(projection):
    raw, _, _ = eeg(3)
    raw.set_eeg_reference(projection=projection).apply_proj()
    raw[:, :] = raw.get_data().astype(np.float32)  # as a FIF file has it
    ica = icasweep.mne.fit(raw)
    assert ica.n_components_ == 9
    np.testing.assert_allclose(ica.apply(raw.copy()).get_data(), raw.get_data(), atol=1e-10)
    with pytest.raises(ValueError, match="rank is 9"):
        icasweep.mne.fit(raw, 10)


def test_sensors_of_unlike_types_are_reduced_as_mne_reduces_them():
    raw, _, _ = eeg(4)
    scales = np.repeat([1, 1e-8, 1e-6], [4, 3, 3])[:, None]
    info = mne.create_info(raw.ch_names, 200, ["eeg"] * 4 + ["mag"] * 3 + ["grad"] * 3)
    mixed = mne.io.RawArray(raw.get_data() * scales, info)
    ica = icasweep.mne.fit(mixed, 7)
    data = mixed.get_data() / ica.pre_whitener_
    assert len(np.unique(ica.pre_whitener_)) == 3
    # Fits may leave out or filter samples, so their principal axes are close to these and not equal.
    variances, axes = np.linalg.eigh(np.cov(data))
    np.testing.assert_allclose(ica.pca_explained_variance_, variances[::-1], rtol=0.3)
    assert np.linalg.svd(ica.pca_components_[:7] @ axes[:, 3:], compute_uv=False).min() > 0.99
    np.testing.assert_allclose(ica.unmixing_matrix_ @ ica.mixing_matrix_, np.eye(7), atol=1e-9)
    np.testing.assert_allclose(ica.apply(mixed.copy()).get_data() / scales, raw.get_data(), atol=1e-13)


def test_epochs_give_an_ica_that_cleans_the_raw():
    raw, brain, _ = eeg(5)
    epochs = mne.make_fixed_length_epochs(raw, 2, preload=True).drop([3, 4])
    ica = icasweep.mne.fit(epochs)
    assert (ica.current_fit, ica.n_samples_) == ("epochs", 38 * 400)
    assert error_of(ica.apply(raw.copy(), exclude=[0]).get_data(), brain) < 0.05


@pytest.mark.parametrize("as_epochs", [False, True])
def test_unfiltered_eeg_is_fitted_on_filtered_samples_and_cleaned_unfiltered(as_epochs):
    raw, brain, weights = eeg(6)
    random = np.random.default_rng(0)
    drift = 3e-4 * np.sin(np.outer(random.uniform(0.02, 0.2, 10), raw.times) + random.uniform(0, 6, (10, 1)))
    raw[:, :] = raw.get_data() + drift + 0.01 * random.normal(size=(10, 1))
    inst = mne.make_fixed_length_epochs(raw, 2, preload=True)[::2] if as_epochs else raw

    def error_in_the_blinks_map(**options):
        maps = icasweep.mne.fit(inst, **options).get_components()
        return 1 - np.abs(weights @ maps / np.linalg.norm(maps, axis=0)).max() / np.linalg.norm(weights)

    assert error_in_the_blinks_map() < 1e-3 < error_in_the_blinks_map(high_pass=0)


@pytest.mark.parametrize("options", [{}, {"decim": 2, "start": 3.0, "reject": {"eeg": 1}}])
def test_the_filter_starts_anew_where_mne_has_spliced_the_samples(options):
    raw, _, weights = eeg(7)
    expected = icasweep.mne.fit(raw).get_components()
    levels = 0.01 * np.random.default_rng(0).normal(size=(10, 4))
    raw[:, :] = raw.get_data() + np.repeat(levels, [4000, 4100, 3900, 4000], axis=1)
    raw[3, 500] = np.nan
    raw = mne.concatenate_raws([raw.copy().crop(0, 19.995), raw.copy().crop(20, 59.995), raw.copy().crop(60)])
    raw.annotations.append(40, 1, "BAD_movement")
    raw[0, 14_100:14_104] = 2 if options else raw[0, 14_100:14_104][0]
    ica = icasweep.mne.fit(raw, keep_artefacts=True, max_iter="auto", **options)
    assert amari(np.linalg.inv(ica.get_components()), expected) < 0.02
