"""A scikit-learn estimator."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state, validation

from . import _core
from ._arguments import separation_options, unmasked
from ._results import warn_of

Array: TypeAlias = NDArray[np.floating[Any]]
_DTYPES = [np.float64, np.float32]
# Missing values are the library's to judge. Both names changed in scikit-learn 1.6.
_validate = getattr(validation, "validate_data", None) or BaseEstimator._validate_data
_CHECKS = {"dtype": _DTYPES, "ensure_all_finite" if hasattr(validation, "validate_data") else "force_all_finite": False}


def _validate_data(estimator: "ICA", X: ArrayLike, **checks: Any) -> Any:
    return _validate(estimator, unmasked(X), **checks)


class ICA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Independent component analysis by the method of `icasweep separate`. It can stand in for FastICA.

    Parameters
    ----------
    n_components : int, float or None
        How many components to find, or the share of the variance that they are to hold. By default, the rank of X.
    algorithm : str
        As in a sweep. `partial_fit` needs an online one.
    parameters : dict or None
        Further solver parameters of a sweep, such as ``{"whiteness": False, "step_size": 0.003}``.
    max_iter : int or None
        The most updates and Newton steps of a fit; 20,000 by default.
    tol : float or None
        A fit ends when no entry of the relative gradient is larger; 1e-6 by default.
    sample_rate, high_pass : float or None
        In Hz. Rows are taken to be in order of time, and where drift does harm the fit is to high-passed samples.
        `high_pass` fixes the cut-off, and 0 forbids the filter.
    keep_artefacts : bool
        Fit flat, clipped and outlying samples too. By default they are left out, with a warning.
    restarts : int
        Further fits from random starts, which give `agreement_`.
    threads : int or None
        By default, every core. It changes no bit of the result.
    random_state : int, RandomState or None
        Decides the order in which samples are seen. An int gives the result of `icasweep separate --seed`.

    Attributes
    ----------
    components_ : array of shape (n_components, n_features)
        The sources, which have variance 1, are ``(X - mean_) @ components_.T``.
    mixing_ : array of shape (n_features, n_components)
    mean_ : array of shape (n_features,)
    whitening_ : array of shape (n_components, n_features)
        The whitening matrix of the last `fit`.
    agreement_ : array of shape (n_components,), or empty without restarts
        Near 1 for a component that every restart finds.
    n_iter_ : int
        The updates and Newton steps of the fit, or the updates of the stream.
    """

    def __init__(
        self,
        n_components: float | None = None,
        *,
        algorithm: str = "infomax",
        parameters: Mapping[str, Any] | None = None,
        max_iter: int | None = None,
        tol: float | None = None,
        sample_rate: float | None = None,
        high_pass: float | None = None,
        keep_artefacts: bool = False,
        restarts: int = 0,
        threads: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.parameters = parameters
        self.max_iter = max_iter
        self.tol = tol
        self.sample_rate = sample_rate
        self.high_pass = high_pass
        self.keep_artefacts = keep_artefacts
        self.restarts = restarts
        self.threads = threads
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> "ICA":
        """Separates X, which has a row for each sample."""
        self._fit(X)
        return self

    def fit_transform(self, X: ArrayLike, y: object = None) -> Array:
        """Separates X and gives its sources, with a column for each."""
        return self._fit(X)

    def partial_fit(self, X: ArrayLike, y: object = None) -> "ICA":
        """Takes the next samples of a stream, however few.

        The first 2,000 samples, or 200 for each feature if that is more, are separated as by `fit`. From there, or
        from an earlier `fit`, the online algorithm goes on with a constant step, and reads each sample once.
        """
        is_first = not hasattr(self, "_stream")
        samples = _validate_data(self, X, reset=is_first, ensure_min_features=2 if is_first else 1, **_CHECKS)
        before = _core.Stream() if is_first else self._stream
        self._stream: _core.Stream = before.continued(samples.T, self._options())
        if self._stream.restarts > before.restarts:
            warn_of(["W blew up, so the stream went back to its first fit with a smaller step"], ConvergenceWarning)
        if self._stream.has_estimate():
            self._keep(*self._stream.matrices(), self._stream.mean(), samples.dtype)
            self.n_iter_ = self._stream.updates
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Gives the sources of X."""
        validation.check_is_fitted(self, "components_")
        samples = _validate_data(self, X, reset=False, **_CHECKS)
        centred = samples - self.mean_
        centred[:, ~self.components_.any(axis=0)] = 0  # a feature that the fit left out may be missing
        return np.asarray(centred @ self.components_.T)

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Mixes sources again. Set a column to zero first, and that component is removed."""
        validation.check_is_fitted(self, "components_")
        return np.asarray(check_array(X, **_CHECKS) @ self.mixing_.T + self.mean_)

    def _fit(self, X: ArrayLike) -> Array:
        samples = _validate_data(self, X, ensure_min_samples=2, ensure_min_features=2, **_CHECKS)
        names = getattr(self, "feature_names_in_", range(samples.shape[1]))
        result = _core.separate(samples.T, self._options(), [str(name) for name in names])
        warn_of([*result.findings.notes, *result.findings.warnings], stacklevel=4)
        if not result.converged:
            warn_of([result.findings.ending], ConvergenceWarning, stacklevel=4)
        self._keep(result.unmixing, result.mixing, result.whitening.mean, samples.dtype)
        self.whitening_ = result.whitening.forward.astype(samples.dtype)
        self.agreement_ = np.array(result.findings.agreement)
        self.n_iter_ = result.iterations
        self._stream = _core.Stream(result)
        return result.sources.T.astype(samples.dtype, copy=False)

    def _keep(self, unmixing: Array, mixing: Array, mean: Array, dtype: np.dtype[Any]) -> None:
        self.components_, self.mixing_, self.mean_ = (array.astype(dtype) for array in (unmixing, mixing, mean))

    def _options(self) -> _core.SeparationOptions:
        seed = check_random_state(None) if self.random_state is None else self.random_state
        parameters = {"algorithm": self.algorithm, **(self.parameters or {})}
        names = ("sample_rate", "high_pass", "keep_artefacts", "restarts", "threads")
        others = {"iterations": self.max_iter, "tolerance": self.tol} | {name: getattr(self, name) for name in names}
        options = separation_options(self.n_components, seed, parameters, **others)
        options.choose_model("instantaneous")
        return options

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "components_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        tags.input_tags.allow_nan = True
        return tags

    def _more_tags(self) -> dict[str, Any]:
        return {"preserves_dtype": _DTYPES, "allow_nan": True}
