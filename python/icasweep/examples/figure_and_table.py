"""From a dict to a figure and a LaTeX table: does a larger step do what He and Xin's kicks do?

python -m icasweep.examples.figure_and_table writes steps.h5, steps.pdf and steps.tex.
"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import icasweep

sweep = {
    "trials": 400,
    "fixed": {"mixing": np.array([[1, 1], [-1, 1]])},
    "grid": {"step_size": np.geomspace(0.001, 0.008, 4), "kick": ["additive", "rotation"]},
}
results = icasweep.run(sweep, "steps.h5")

figure, (left, right) = plt.subplots(1, 2, figsize=(7, 2.8), layout="constrained")
icasweep.plot.settling(results, where={"step_size": 0.001, "kick": "additive"}, ax=left)
icasweep.plot.effect(results, x="step_size", ax=right)
figure.savefig("steps.pdf")

headings = {
    "kick": "Kick",
    "step_size": r"$\nu$",
    "speed_up": "Speed-up",
    "speed_up_low": "From",
    "speed_up_high": "To",
}
table = icasweep.summary(results)[[*headings, "verdict"]].rename(columns=headings | {"verdict": "Verdict"})
Path("steps.tex").write_text(table.style.hide().format("{:.4g}", list(headings.values())[1:]).to_latex(hrules=True))
