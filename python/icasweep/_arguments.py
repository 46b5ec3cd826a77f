"""Puts Python's values into the words of sweep files and of the command line. The library then checks them."""

import json
import math
import os
import re
from collections.abc import Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from . import _core

FilePath: TypeAlias = str | os.PathLike[str]
Where: TypeAlias = Mapping[str, Any] | str | Iterable[str] | None


# The options that the library's messages name, and those of them whose argument has another name here.
_OPTION = re.compile(
    r"(?<!\S)--(account|algorithm|array|cell|device|directive|launcher|max-requeues|measure|ntasks|partition"
    r"|scheduler|set|solver|sort|threads|time|top|trial|verdict|where)(?![\w/-]|\.\w)"
)
_RENAMED = {"algorithm": "algorithms", "directive": "directives", "max-requeues": "max_requeues", "set": "overrides"}


def with_keywords(message: str) -> str:
    """A message of the library, with this package's arguments in place of the command line's options."""

    def keyword(option: re.Match[str]) -> str:
        name = _RENAMED.get(option[1], option[1])
        return name if option.start() == 0 else f"`{name}`"

    return _OPTION.sub(keyword, message)


def path_of(file: FilePath) -> Path:
    return Path(os.path.expanduser(file))


def plain(value: Any) -> Any:
    """The value in JSON's types. What has none becomes text, which the library refuses with its place."""
    if hasattr(value, "__array__"):
        value = value.__array__().tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, os.PathLike):
        return str(path_of(value))
    is_json = value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_json else repr(value)


def unmasked(samples: Any) -> Any:
    """A masked value is a missing one."""
    return samples.astype(float).filled(np.nan) if isinstance(samples, np.ma.MaskedArray) else samples


def json_of(value: Any) -> str:
    return json.dumps(plain(value), ensure_ascii=False, separators=(",", ":"))


def conditions_of(where: Where) -> list[str]:
    if not isinstance(where, Mapping):
        return [where] if isinstance(where, str) else list(where or ())
    conditions = []
    for name, value in plain(where).items():
        is_matrix = name in ("mixing", "initial") and np.ndim(np.array(value, object)) == 2
        values = value if isinstance(value, list) and not is_matrix else [value]
        conditions.append(f"{name}={','.join(item if isinstance(item, str) else json_of(item) for item in values)}")
    return conditions


def separation_options(
    n_components: float | None,
    seed: int | np.random.RandomState | None,
    parameters: Mapping[str, Any],
    **others: float | None,
) -> _core.SeparationOptions:
    """Whatever is None keeps the library's default."""
    options = _core.SeparationOptions(json_of(parameters))
    seed = int(seed.randint(2**31)) if isinstance(seed, np.random.RandomState) else seed
    size = "components" if isinstance(n_components, Integral) else "variance_share"
    for name, value in {size: n_components, "seed": seed, **others}.items():
        try:
            if value is not None:
                setattr(options, name, value)
        except TypeError:
            raise ValueError(f"the {name.replace('_', ' ')} cannot be {value!r}") from None
    return options
