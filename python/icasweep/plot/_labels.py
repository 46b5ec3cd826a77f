"""Words and numbers as a figure shows them."""

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

_SPELLINGS = {"speed_up": "speed-up", "_samples": " (samples)", "_db": " (dB)", "snr": "SNR", "_ici": " ICI"}


def literal(text: object) -> str:
    """Matplotlib would read a user's dollar signs as mathematics."""
    return str(text).replace("$", r"\$")


def title(name: str) -> str:
    words = f"_{name}"
    for part, spelling in _SPELLINGS.items():
        words = words.replace(part, spelling)
    words = words.replace("_", " ").strip()
    return literal(words[:1].upper() + words[1:])


def short(value: object) -> str:
    if not isinstance(value, float):
        return literal(value)
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value:.3g}"


def label_logarithms(axis: Axis, widest: float = 300) -> None:
    """Over a short range, 1, 2 and 5 read better than powers of ten."""
    low, high = sorted(axis.get_view_interval())
    if axis.get_scale() == "log" and high < widest * low:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)) if high > 5 * low else ticker.MaxNLocator(4))
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: short(float(value))))
        axis.set_minor_formatter(ticker.NullFormatter())


def add_legend(ax: Axes) -> None:
    if ax.get_legend_handles_labels()[1]:
        ax.legend(frameon=False, fontsize="small")


def legend_entry(text: str) -> str:
    """Matplotlib would leave out a label that begins with an underscore."""
    return literal(f" {text}" if text.startswith("_") else text)
