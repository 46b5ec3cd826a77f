"""Fits MNE-Python's ICA objects."""

import warnings
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from mne import BaseEpochs
from mne.io import BaseRaw
from mne.preprocessing import ICA
from mne.preprocessing.ica import _check_start_stop
from mne.utils import logger, warn
from numpy.typing import NDArray

from . import _core
from ._arguments import separation_options

__all__ = ["fit"]


def fit(
    inst: BaseRaw | BaseEpochs,
    n_components: float | None = None,
    *,
    random_state: int | np.random.RandomState | None = None,
    parameters: Mapping[str, Any] | None = None,
    max_iter: int | Literal["auto"] | None = None,
    tol: float | None = None,
    high_pass: float | None = None,
    keep_artefacts: bool = False,
    threads: int | None = None,
    noise_cov: Any = None,
    allow_ref_meg: bool = False,
    **fit_options: Any,
) -> ICA:
    """Separates Raw or Epochs, which are left as they are, and gives a fitted `mne.preprocessing.ICA`.

    `n_components` is a count, or the share of the variance to keep; by default it is the data's rank. Unless `inst` has
    been high-passed at 1 Hz or more, the fit is to samples that are; `high_pass` gives another cut-off, or 0 for none.

    `parameters`, `max_iter`, `tol`, `keep_artefacts` and `threads` are those of `icasweep.ICA`, and `noise_cov` and
    `allow_ref_meg` those of MNE's ICA. All else goes to MNE's `ICA.fit`, such as `picks`, `start`, `stop`, `decim` and
    `reject`. So bad channels and bad spans are left out just as MNE leaves them out.
    """
    if not isinstance(inst, BaseRaw | BaseEpochs):
        raise TypeError(f"give a Raw or Epochs, and not a {type(inst).__name__}; icasweep.ICA takes arrays")
    step = fit_options.get("decim") or 1
    rate = inst.info["sfreq"] / step
    if high_pass is None:
        high_pass = 0 if inst.info["highpass"] >= 1 else min(1, rate / 20)
    others = {
        "iterations": None if max_iter == "auto" else max_iter,
        "tolerance": tol,
        "keep_artefacts": keep_artefacts,
        "threads": threads,
    }
    options = separation_options(
        n_components, random_state, parameters or {}, sample_rate=rate, high_pass=high_pass, **others
    )
    if n_components is None:
        # A filter hides the rounding of a file, so the rank would be taken for too high.
        options.variance_share = 1 - 1e-7
    # MNE takes the mixing to be the pseudo-inverse of the unmixing, with one scale for each type of sensor.
    options.common_units = True
    options.choose_model("instantaneous")
    ica = ICA(
        noise_cov=noise_cov,
        random_state=random_state,
        method="infomax",
        fit_params={"extended": True},
        allow_ref_meg=allow_ref_meg,
    )

    def fit_chosen(data: NDArray[np.float64], fit_type: str) -> None:
        options.breaks = _breaks(inst, ica, fit_options).tolist() if high_pass else []
        _fit(ica, data, fit_type, options)

    # MNE has no hook for a solver. It gives this method the samples that it has chosen.
    ica._fit = fit_chosen
    try:
        with warnings.catch_warnings():
            if high_pass:
                warnings.filterwarnings("ignore", "The data has not been high-pass filtered")
            ica.fit(inst, **fit_options)
    finally:
        del ica._fit
    ica.n_components = n_components
    return ica


def _breaks(inst: BaseRaw | BaseEpochs, ica: ICA, fit_options: Mapping[str, Any]) -> Any:
    """Where MNE has spliced the samples: between epochs, at bad or rejected spans, and where runs were joined."""
    step = fit_options.get("decim") or 1
    if isinstance(inst, BaseEpochs):
        return np.arange(len(inst.events)) * len(inst.times[::step])
    span = _check_start_stop(inst, fit_options.get("start"), fit_options.get("stop"))
    omit = "omit" if fit_options.get("reject_by_annotation", True) else None
    _, times = inst.get_data([0], *span, reject_by_annotation=omit, return_times=True)
    places = np.round(times * inst.info["sfreq"])[::step]
    places = np.delete(places, [i for first, end in getattr(ica, "drop_inds_", ()) for i in range(first, end)])
    edges = [note["onset"] - inst.first_time for note in inst.annotations if "boundary" in note["description"].lower()]
    joins = np.searchsorted(places, np.round(np.multiply(edges, inst.info["sfreq"])))
    return np.union1d(joins, 1 + np.flatnonzero(np.diff(places) > step))


def _fit(ica: ICA, data: NDArray[np.float64], fit_type: str, options: _core.SeparationOptions) -> None:
    complete = np.isfinite(data).all(axis=0)
    ica._compute_pre_whitener(data if complete.all() else data[:, complete])
    result = _core.separate(ica._pre_whiten(data), options, ica.ch_names)
    for note in [*result.findings.notes, result.findings.ending]:
        logger.info(f"    {note}")
    for warning in [*result.findings.warnings, *([] if result.converged else [result.findings.ending])]:
        warn(warning)

    # MNE keeps a whole basis of principal axes, and the unmixing in terms of the first of them.
    axes, deviations, _ = np.linalg.svd(np.hstack([result.whitening.backward, result.whitening.dropped]))
    ica.n_components_ = len(result.unmixing)
    ica.pca_mean_ = result.whitening.mean.copy()
    ica.pca_components_ = axes.T
    ica.pca_explained_variance_ = np.pad(deviations**2, (0, len(axes) - len(deviations)))
    ica.unmixing_matrix_ = result.unmixing @ axes[:, : ica.n_components_]
    ica.mixing_matrix_ = axes[:, : ica.n_components_].T @ result.mixing
    ica.n_iter_ = result.iterations
    ica.current_fit = fit_type
    ica._update_ica_names()
