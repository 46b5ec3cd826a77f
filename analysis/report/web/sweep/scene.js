// The chosen pair, as its figures need it.

const solverStyles = [{ colour: palette[0], dash: "7 3" }, { colour: palette[1] }];

function haveOneBatchSize(runs) {
  return runs.every((run) => run.batch_size === runs[0].batch_size);
}

// Which solvers and settings are in view.
function subjectText() {
  if (view.at !== "best") return `${solversText()}, in ${cellText(view.cell)}`;
  const tuning = (settings) => (settings.length ? ` (${settings.join(", ")})` : "");
  const settings = [view.solver, view.baseline].map((solver) => {
    const { cell, settings, passedOver } = rankOf(view.problem, solver) ?? { passedOver: true };
    return `${solverOf(solver).name} ${passedOver ? "has none" : `in cell ${cell}${tuning(settings)}`}`;
  });
  return `${solversText()}, each at its best settings on ${problemText(view.problem)}; ${settings.join(", and ")}`;
}

function whyNoCurves(pair) {
  if (view.at === "cell" && !cellsWithPairs.has(view.cell)) return "The sweep excludes this cell.";
  if (view.at === "best" && [view.baseline, view.solver].some((solver) => rankOf(view.problem, solver)?.passedOver))
    return "One of these solvers has no best settings on this problem: see the ranking.";
  if (pair?.trials === 0) return "No trial of this cell is done yet.";
  if (pair?.runs.every(({ number }) => number in report.traces.runs)) return null;
  const settings =
    view.at === "best" ? report.ranking[view.problem].settings : settingsAt(positionOf(view.cell), cellAxes);
  const names = [view.baseline, view.solver].map((solver) => solverOf(solver).name);
  const conditions = [...settings, ...(manySolvers ? [`solver=${names.join(",")}`] : [])];
  return `The page has no room for these curves. For them, add ${format.where(conditions)} to icasweep report.`;
}

class Scene {
  // Each of its `solvers` has a style and a label, the traces of run_traces.cpp, and the `step` of an iteration.
  constructor(pair) {
    this.pair = pair;
    this.inIterations = haveOneBatchSize(pair.runs);
    const solvers = pair.runs.map((run, side) => ({
      ...report.traces.runs[run.number],
      ...solverStyles[side],
      label: solverOf(side ? view.solver : view.baseline).phrase,
      step: this.inIterations ? 1 : run.batch_size,
    }));
    this.solvers = solvers.slice(paired ? 0 : 1);
    this.end = Math.max(
      2,
      d3.max(solvers, ({ iterations, step }) => iterations * step),
    );
    const { threshold, dimension, beforeJump, step } = solvers[1];
    Object.assign(this, { threshold, dimension, jump: beforeJump * step, isLog: view.axis === "log" });
  }

  addFigure(parent, name, width, caption, legend = this.solvers) {
    const figure = new Figure(parent, name, { width, caption, subject: subjectText() });
    if (legend.length) figure.addLegend(legend);
    return figure;
  }

  timeAxis(first = d3.min(this.solvers, ({ step }) => step)) {
    const label = this.inIterations ? "iteration" : "samples";
    return { label, log: this.isLog, domain: [this.isLog ? first : 0, this.end] };
  }

  // [time, a value from each series] for each checkpoint of this solver that the axis can show.
  alongCheckpoints({ step }, ...series) {
    const points = series[0].map((_, at) => [report.traces.checkpoints[at] * step, ...series.map((each) => each[at])]);
    return points.filter(([time]) => time > 0 || !this.isLog);
  }
}

// Calls drawScene(parent, scene), or says why there is none.
function withScene(parent, drawScene) {
  const excuse = whyNoCurves(chosenPair());
  if (excuse) addNote(parent, excuse);
  else drawScene(parent, new Scene(chosenPair()));
}
