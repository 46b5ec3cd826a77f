// The statistics of the chosen pair, as a table.

function drawPairTable(parent, pair) {
  const runs = pair.runs.slice(paired ? 0 : 1);
  // Times are given as the figure beside the table has them.
  const inIterations = haveOneBatchSize(runs);
  const row = ({ column, kind, name, valueText }) => {
    const inUnit = (run, value) => (value && kind === "time" && inIterations ? value / run.batch_size : value);
    const textOf = (run) => {
      const [value, low, high] = ["", "_low", "_high"].map((end) => valueText(inUnit(run, run[column + end] ?? null)));
      return (run[`${column}_low`] ?? null) === null ? value : `${value}\n(${low} to ${high})`;
    };
    return [inIterations ? name.replace(" in samples", "") : name, ...runs.map(textOf)];
  };
  const box = addBox(parent, "beside");
  const phrases = [view.baseline, view.solver].slice(-runs.length).map((solver) => solverOf(solver).phrase);
  if (paired) {
    const [verdict, ...ratios] = comparisonFacts(pair);
    const counts = [pair.wins, pair.losses, pair.ties].map(format.count).join(" / ");
    addTable(box, verdict, [...ratios, [`won, lost, tied ${phrases[1]}`, counts]]);
  }
  addTable(box, [format.counted(pair.trials, "trial"), ...phrases], runMeasures.map(row));
  addNote(box, "Brackets hold 95% intervals.", "small");
  const flag = runs.map((run) => run.flag).findLast((name) => name !== "none");
  if (flag) addNote(box, `Theory expects trouble here: ${report.flagReasons[flag]}.`, "caution");
}
