"""Figures of a sweep's results. Each function draws on the Axes `ax`, or on the current one, and returns it.

Their numbers and 95% intervals are those of `summary` and of the report. `where` chooses cells as in `summary`.
"""

from ._curves import ici, settling
from ._grids import effect, heat_map

__all__ = ["effect", "heat_map", "ici", "settling"]
