// Each solver at its own best settings: on every problem at a glance, on the chosen one, and against each other.

const problemOptions = report.ranking.map((_, problem) => [problem, problemText(problem)]);
const costText = (problem, cost) =>
  problem.measure !== "mean_ici" ? format.count(cost) : cost === null ? "∞" : format.short(cost);
const headingOf = (problems) => [...new Set(problems.map(({ heading }) => heading))].join(" or ");
const isRanked = (rank) => typeof rank.median === "number";

// If one parameter tells the problems apart, its values do.
function problemAxis() {
  const labels = report.ranking.map((_, problem) => problemSettings(problem));
  const isOneParameter = report.ranking.every(({ settings }, problem) => settings[0] === labels[problem]);
  if (!isOneParameter) return { label: "problem", categories: labels.map((label, problem) => `${problem}: ${label}`) };
  const [name] = labels[0].split("=");
  return { label: name, categories: labels.map((label) => label.slice(name.length + 1)) };
}

function drawAllProblems(parent) {
  // A median of 0 would be infinitely far ahead.
  const behindBest = ({ ranks }, rank) => (rank.median === ranks[0].median ? 1 : rank.median / (ranks[0].median || 1));
  const behind = report.ranking.flatMap((problem) => problem.ranks.filter(isRanked).map((r) => behindBest(problem, r)));
  const reach = Math.max(2, d3.quantile(behind.sort(d3.ascending), 0.95) ?? 2);
  const scale = { ...costColouring([1, reach]), label: "times the best median of the problem" };
  const placings = (solver) => d3.sum(report.ranking, ({ ranks }) => ranks.findIndex((rank) => rank.solver === solver));
  const rows = solverAxis.indices.slice().sort((a, b) => placings(b) - placings(a));
  const spots = report.ranking.flatMap((problem, x) =>
    problem.ranks.map((rank) => {
      const text = rank.passedOver ? "–" : costText(problem, rank.median);
      const look = isRanked(rank)
        ? { colour: scale.colour(behindBest(problem, rank)) }
        : { colour: noValueColour, meaning: "never, or passed over" };
      const describe = () => [
        problemText(x),
        solverOf(rank.solver).name,
        rank.passedOver ?? `${problem.heading}: ${text}`,
      ];
      const pick = () => choose({ problem: x });
      return { x, y: rows.indexOf(rank.solver), text, ...look, isChosen: x === view.problem, describe, pick };
    }),
  );

  drawMap(parent, "problems", {
    x: problemAxis(),
    y: { categories: rows.map((solver) => solverOf(solver).name) },
    spots,
    scale,
    tileHeight: 24,
    width: Math.max(504, 200 + 110 * report.ranking.length),
    caption: `The ${headingOf(report.ranking)} of each solver on each problem. Click a problem to choose it.`,
    subject: "Each solver at its own best settings",
  });
}

function drawRanks(parent, problem) {
  const ranks = problem.ranks.slice().reverse();
  const withWork = showsWork && problem.measure === "settled_at";
  const values = ranks.flatMap(({ median, low, high, work }) => [median, low, high, withWork ? work : null]);
  const domain = logDomain(values.filter((value) => value > 0));
  const caption = report.isRace
    ? "The winner of each solver's race, with its 95% interval."
    : "Each solver at the settings that suit it best, with their 95% interval. The best of many is partly luck.";
  const subject = `Each solver at its own best settings, on ${problemText(view.problem)}`;
  const figure = new Figure(parent, "ranking", { width: 504, caption, subject });
  const medianStyle = { label: "median", symbol: d3.symbolCircle, colour: palette[0] };
  const workStyle = {
    label: "median work, with rereading",
    symbol: d3.symbolDiamond,
    colour: palette[1],
    fill: "none",
  };
  if (withWork) figure.addLegend([medianStyle, workStyle]);
  const y = { categories: ranks.map(({ solver }) => solverOf(solver).name) };
  const plot = figure.addPlot({ label: problem.heading, log: true, domain }, y, Math.max(80, 26 * ranks.length));
  const inView = (value) => Math.max(value, domain[0]);
  ranks.forEach((rank, row) => {
    const excuse = rank.passedOver ? "passed over" : costText(problem, null);
    if (!isRanked(rank)) return plot.text(domain[1], row, excuse, { "text-anchor": "end", dx: -6 });
    plot.line(d3.cross([inView(rank.low), rank.high ?? Infinity], [row]), { colour: palette[0] });
    plot.symbol(inView(rank.median), row, medianStyle);
    if (withWork && rank.work !== null) plot.symbol(inView(rank.work), row, workStyle);
  });
}

function drawHeadToHead(parent, problem) {
  const solvers = problem.ranks.filter(({ passedOver }) => !passedOver).map(({ solver }) => solver);
  const meetings = d3
    .cross(solvers, solvers, (baseline, solver) => ({
      baseline,
      solver,
      pair: pairAtBest(view.problem, baseline, solver),
    }))
    .filter(({ pair }) => pair);
  if (solvers.length < 2) return;
  if (meetings.length === 0)
    return addNote(parent, "The page has no room to compare this problem's solvers. Use --where.");
  const name = criteria[meetings[0].pair.measure].ratio;
  const measure = ratioMeasure(
    "speed_up",
    meetings.map(({ pair }) => pair),
    name,
  );
  const spots = meetings.map(({ baseline, solver, pair }) => ({
    x: solvers.indexOf(baseline),
    y: solvers.length - 1 - solvers.indexOf(solver),
    ...measure.lookOf(pair),
    isChosen: pair === chosenPair(),
    describe: () => [solversText(baseline, solver), ...comparisonFacts(pair).map((fact) => fact.join(": "))],
    pick() {
      choose({ at: "best", cell: rankOf(view.problem, solver).cell, baseline, solver });
      scrollToSection("settled");
    },
  }));
  const names = solvers.map((solver) => solverOf(solver).name);
  drawMap(parent, "head-to-head", {
    x: { label: "baseline", categories: names },
    y: { label: "challenger", categories: names.slice().reverse() },
    spots,
    scale: { ...measure, label: `worse  ←  ${name} with the challenger  →  better` },
    tileHeight: 26,
    width: Math.max(504, 150 + 62 * names.length),
    caption:
      "Any two solvers, each at its best settings, on the same trials. Click a pair to see it below." +
      (isTuned ? " The verdicts allow for the number of pairs, but not for the choice of settings." : ""),
    subject: `Each solver at its own best settings, on ${problemText(view.problem)}`,
  });
}

// Entries are {label, problem, rank}, and `kind` says what their labels name.
function drawRankTable(parent, kind, entries) {
  const problems = entries.map(({ problem }) => problem);
  const hasWork = showsWork && problems.some(({ measure }) => measure === "settled_at");
  const ifWork = (entry) => (hasWork ? [entry] : []);
  const row = ({ label, problem, rank: { median, low, high, work, passedOver } }) => {
    if (passedOver) return [label, "–", ...ifWork("–"), `passed over, as in every cell ${passedOver}`];
    const limits = low === null ? "" : ` (${costText(problem, low)}\u00a0to\u00a0${costText(problem, high)})`;
    return [label, costText(problem, median) + limits, ...ifWork(format.count(work)), ""];
  };
  const header = [kind, headingOf(problems), ...ifWork("median work"), "best settings"];
  addTable(parent, header, entries.map(row)).each((_, at, lines) => {
    const { solver, cell, settings, passedOver } = entries[at].rank;
    if (passedOver) return;
    addCellLink(d3.select(lines[at].lastChild), settings.join(", ") || "nothing to tune", placeOf(cell, solver));
  });
}

function drawBestOfOneSolver(parent) {
  const entries = report.ranking.map((problem, at) => ({ label: problemText(at), problem, rank: problem.ranks[0] }));
  drawRankTable(parent, "problem", entries);
}

function drawRankedSolvers(parent) {
  const problem = report.ranking[view.problem];
  if (report.ranking.length > 1) {
    drawAllProblems(parent);
    const pick = (chosen) => choose({ problem: chosen });
    addChoice(addBox(parent, "controls"), "ranked", "problem", problemOptions, view.problem, pick);
    addNote(parent, `Ranked on ${problemText(view.problem)}.`, "quiet");
  }
  const row = addBox(parent, "row");
  drawRanks(row, problem);
  const entries = problem.ranks.map((rank) => ({ label: solverOf(rank.solver).name, problem, rank }));
  drawRankTable(addBox(row, "beside"), "solver", entries);
  if (manySolvers) drawHeadToHead(parent, problem);
}

function drawRanking(parent) {
  if (report.problemCount > report.ranking.length) {
    const held = `the first ${report.ranking.length} of ${format.counted(report.problemCount, "problem")}`;
    addNote(parent, `The page ranks ${held}. For others, use --where or icasweep summary.`, "caution");
  }
  if (paired) drawRankedSolvers(parent);
  else drawBestOfOneSolver(parent);
}
