// What a sweep's view holds, and the bar in which the pair is chosen. In the address, any of it may be left out:
//
//   baseline, solver     the pair, as numbers in the sweep's list
//   at                   cell: both solvers in `cell`; best: each at its own best settings on `problem`
//   axis, trial          of the curves and the paths
//   across, up, map, second, effect

const opening = splitPlace(report.openingPlace);

// The parameters that matter most come first.
const byImportance = Object.values(report.effects).flatMap(({ effects = [] }) => effects.map((e) => e.parameter));
const importanceOf = (name) => (byImportance.includes(name) ? byImportance.indexOf(name) : byImportance.length);
const mapNames = mapParameters.map(({ name }) => name).sort((a, b) => importanceOf(a) - importanceOf(b));

function baselinesAt(at) {
  return solverAxis.indices.filter((solver) => at === "best" || cellPairs.baselines.has(solver));
}

// Many solvers are fairly compared only at their own best settings, so such a page opens on those.
function completePair(asked) {
  const opensAtBest = manySolvers && asked.cell === undefined && report.ranking[0]?.ranks.filter(isRanked).length > 1;
  const at = isTuned ? oneOf(["cell", "best"], asked.at, opensAtBest ? "best" : "cell") : "cell";
  const problem = oneOf(d3.range(report.ranking.length), asked.problem);
  const ranked = at === "best" ? report.ranking[problem].ranks.filter(isRanked).map(({ solver }) => solver) : [];
  const usualBaseline = ranked.length < 2 || ranked.includes(0) ? 0 : ranked[1];
  const baseline = manySolvers ? oneOf(baselinesAt(at), asked.baseline, usualBaseline) : 0;
  const challengers = solverAxis.indices.filter((solver) => !paired || solver !== baseline);
  const usualChallenger = [...ranked, opening.solver].find((solver) => challengers.includes(solver));
  const solver = oneOf(challengers, asked.solver, usualChallenger);
  const cells = [at === "best" ? rankOf(problem, solver)?.cell : NaN, Number(asked.cell), opening.cell];
  return { cell: cells.find((cell) => cell >= 0 && isInGrid(cell)), baseline, solver, at, problem };
}

// On observations the maps open on the contrast. Otherwise they open on the ratio, and on what lies behind it.
function usualMeasures() {
  if (observed) return ["median_final_rescaled_contrast", "agreement"];
  const criterion = criteriaUsed.at(-1) ?? "settled_at";
  const median = `median_${criterion}${criterion === "mean_ici" ? "" : "_samples"}`;
  if (!paired) return [median, "diverged_share"];
  return ["speed_up", manySolvers || criterion !== "settled_at" ? median : "diverged_share"];
}

function completeMaps(asked, pair) {
  const keysOf = (measures) => measures.map(({ key }) => key);
  const [first, second] = usualMeasures().map((key) => oneOf(keysOf(mapMeasures), key));
  const across = oneOf(
    mapNames,
    asked.across,
    mapNames.find((name) => name !== solverAxis.name),
  );
  const others = mapNames.filter((name) => name !== across);
  const explained = keysOf(effectMeasures.filter((measure) => effectsOf(measure, pair)?.effects?.length));
  return {
    across,
    up: oneOf(others, asked.up, oneOf(others, solverAxis.name)),
    map: oneOf(keysOf(mapMeasures), asked.map, first),
    second: oneOf(keysOf(mapMeasures), asked.second, second),
    effect: oneOf(keysOf(effectMeasures), asked.effect, oneOf(explained, first) ?? first),
  };
}

function completeSweepView(asked) {
  const pair = completePair(asked);
  const axis = oneOf(["log", "linear"], asked.axis, criteriaUsed.includes("time_to_recover") ? "linear" : "log");
  return {
    ...pair,
    axis,
    trial: oneOf(pathTrials, asked.trial),
    ...(mapNames.length ? completeMaps(asked, pair) : {}),
  };
}

// To choose the other side's solver swaps the two.
function addSolverChoices(bar) {
  const optionsOf = (solvers) => solvers.map((solver) => [solver, solverOf(solver).name]);
  const baselines = baselinesAt(view.at);
  const challengers = solverAxis.indices.filter((each) => each !== view.baseline || baselines.includes(view.solver));
  addChoice(bar, "baseline", "baseline", optionsOf(baselines), view.baseline, (baseline) =>
    choose({ baseline, solver: baseline === view.solver ? view.baseline : view.solver }),
  );
  addChoice(bar, "solver", "challenger", optionsOf(challengers), view.solver, (solver) =>
    choose({ solver, baseline: solver === view.baseline ? view.solver : view.baseline }),
  );
}

function addCellChoices(bar) {
  const position = positionOf(view.cell);
  for (const { name, labels, axis } of cellAxes) {
    const pick = (to) => choose({ cell: placeAt(movedAlong(position, axis, to)) });
    addChoice(bar, `axis-${axis}`, name, [...labels.entries()], position[axis], pick);
  }
}

function drawBar(parent) {
  const bar = addBox(parent, "controls");
  if (manySolvers) addSolverChoices(bar);
  if (isTuned)
    addViewChoice(bar, "at", "settings", [
      ["cell", "the same cell"],
      ["best", "each at its best"],
    ]);
  if (view.at === "cell") addCellChoices(bar);
  else if (report.ranking.length > 1) addViewChoice(bar, "problem", "problem", problemOptions);
  addViewChoice(bar, "axis", "time axis", [
    ["log", "logarithmic"],
    ["linear", "linear"],
  ]);
}
