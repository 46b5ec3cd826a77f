// Pairs of solvers, as icasweep has judged them: the page works out no statistics of its own. A pair has the summary's
// columns of a pair as properties, and its two runs have those of a solver. A lone solver is paired with itself.

// A class whose objects read one row of these columns.
function rowClass(columns) {
  class Row {
    constructor(number) {
      this.number = number;
    }
  }
  for (const [name, { values, words }] of Object.entries(columns)) {
    const get = function () {
      return words ? words[values[this.number]] : values[this.number];
    };
    Object.defineProperty(Row.prototype, name, { get });
  }
  return Row;
}

const Run = rowClass(report.grid.runs);

class PairTable {
  constructor(columns) {
    class Pair extends rowClass(columns) {
      get runs() {
        return [new Run(this.baseline_run), new Run(this.challenger_run)];
      }
    }
    this.all = columns.baseline_place.values.map((_, number) => new Pair(number));
    this.byPlaces = new Map(this.all.map((pair) => [`${pair.baseline_place} ${pair.challenger_place}`, pair]));
    this.baselines = new Set(this.all.map((pair) => splitPlace(pair.baseline_place).solver));
  }

  find(baselinePlace, challengerPlace) {
    return this.byPlaces.get(`${baselinePlace} ${challengerPlace}`);
  }
}

const cellPairs = new PairTable(report.grid.pairs);
const bestPairs = new PairTable(report.grid.bestPairs);
const cellsWithPairs = new Set(cellPairs.all.map((pair) => splitPlace(pair.baseline_place).cell));
const isTuned = bestPairs.all.length > 0;
const showsWork = "work_speed_up" in report.grid.pairs;

// These three give undefined if the page has no such pair.
function pairInCell(cell, baseline, challenger) {
  return cellPairs.find(placeOf(cell, baseline), placeOf(cell, challenger));
}

function pairAtBest(problem, baseline, challenger) {
  const ranks = [baseline, challenger].map((solver) => rankOf(problem, solver));
  if (ranks.some((rank) => !rank || rank.passedOver)) return undefined;
  // With no settings to choose among, a solver's best are those of the problem's one cell.
  const places = ranks.map(({ cell, solver }) => placeOf(cell, solver));
  return (isTuned ? bestPairs : cellPairs).find(...places);
}

function chosenPair() {
  const { at, problem, cell, baseline, solver } = view;
  return at === "best" ? pairAtBest(problem, baseline, solver) : pairInCell(cell, baseline, solver);
}

function rankOf(problem, solver) {
  return report.ranking[problem]?.ranks.find((rank) => rank.solver === solver);
}

// What a pair's verdict goes by.
const criteria = {
  settled_at: { title: "How soon trials settle", ratio: "speed-up", cost: "time to settle" },
  time_to_recover: { title: "How soon trials recover from the jump", ratio: "speed-up", cost: "time to recover" },
  mean_ici: { title: "How low the ICI stays", ratio: "gain", cost: "mean_ici" },
};
const criteriaUsed = [...new Set(cellPairs.all.filter(({ trials }) => trials > 0).map(({ measure }) => measure))];
const usualCriterion =
  criteriaUsed.length > 1
    ? { title: "How the trials fare", ratio: "gain", cost: `of each cell's measure (${criteriaUsed.join(" or ")})` }
    : criteria[criteriaUsed[0] ?? "settled_at"];

// `column` is speed_up or work_speed_up.
function ratioText(pair, column) {
  if (pair[column] === null) return "–";
  return `${{ at_least: "≥", at_most: "≤" }[pair[`${column}_kind`]] ?? ""}${format.factor(pair[column])}×`;
}

function ratioWithLimits(pair, column) {
  if (pair[column] === null) return "none";
  const [low, high] = [pair[`${column}_low`], pair[`${column}_high`]].map((limit) => limit && format.factor(limit));
  const limits = low && high ? `${low} to ${high}` : low ? `above ${low}` : high && `below ${high}`;
  return ratioText(pair, column) + (limits ? ` (${limits})` : "");
}

function verdictText(pair) {
  return pair.unclear_because ? `${pair.verdict}: ${pair.unclear_because}` : pair.verdict;
}

// Pairs of a name and a value.
function comparisonFacts(pair) {
  return [
    ["verdict", verdictText(pair)],
    [criteria[pair.measure].ratio, ratioWithLimits(pair, "speed_up")],
    ...(showsWork ? [["speed-up in work", ratioWithLimits(pair, "work_speed_up")]] : []),
  ];
}

// "adam against infomax"
function solversText(baseline = view.baseline, challenger = view.solver) {
  return solverOf(challenger).name + (paired ? ` against ${solverOf(baseline).name}` : "");
}
