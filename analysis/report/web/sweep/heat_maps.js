// Any two measures over any two parameters, with the other axes held at the chosen cell.

// The members of a zip or a design place its cells as points. A design's own axis only numbers them.
const mapParameters = [...cellParameters, ...(manySolvers ? [solverAxis] : [])].filter((parameter) => {
  const isDesign = parameter.labels.length > 12 && cellParameters.some((p) => p.axis === parameter.axis && p.numbers);
  return new Set(parameter.labels).size > 1 && !(isDesign && parameter.indices);
});
const mapMeasures = measureChoices(paired ? ["challenger", "baseline"] : ["challenger"]);

// An axis of a map, with `valueAt` a position. The points of one category are spread, so that each can be seen.
function mapAxis(parameter, asPoints, spreadStep) {
  if (!parameter) return { categories: [""], valueAt: () => 0 };
  const { name: label, labels, numbers, axis } = parameter;
  const distinct = [...new Set(numbers ?? labels)];
  if (numbers && distinct.length > 12) {
    const [low, high] = d3.extent(numbers);
    const log = low > 0 && d3.median(numbers) - low < 0.35 * (high - low);
    const domain = (log ? logDomain : linearDomain)(numbers);
    return { label, log, domain, room: 74, valueAt: (position) => numbers[position[axis]] };
  }
  const order = d3.range(labels.length).sort((a, b) => (numbers ? numbers[a] - numbers[b] : a - b));
  const categories = [...new Set(order.map((at) => labels[at]))];
  const placeOfLabel = new Map(categories.map((category, place) => [category, place]));
  const spread = (turn) => (asPoints && distinct.length < labels.length ? 0.7 * (((turn * spreadStep) % 1) - 0.5) : 0);
  const valueAt = (position) => placeOfLabel.get(labels[position[axis]]) + spread(position[axis]);
  return { label, categories, valueAt };
}

// Every position that differs from this one only along the drawn parameters.
function slicePositions(position, drawn) {
  let positions = [position];
  for (const axis of new Set(drawn.map((parameter) => parameter.axis)))
    positions = positions.flatMap((base) => axes[axis].labels.map((_, to) => movedAlong(base, axis, to)));
  return positions;
}

function whyBlank(cell, pair) {
  return pair ? "no trials yet" : cellsWithPairs.has(cell) ? "not in the page" : "excluded";
}

// Where the solver is an axis, the baseline has a place on it too. It has measures there, but is in no ratio.
function spotAt(position, measure) {
  const { cell, solver } = splitPlace(placeAt(position));
  const isBaseline = paired && solver === view.baseline;
  const challenger = isBaseline ? view.solver : solver;
  const pair = pairInCell(cell, view.baseline, challenger);
  const run = pair?.runs[isBaseline || measure.whose === "baseline" ? 0 : 1];
  const facts = () => [
    ...(paired && !isBaseline ? comparisonFacts(pair) : []),
    ...runMeasures.map(({ name, column, valueText }) => [name, valueText(run[column])]),
  ];
  const whose = () => (measure.whose === "baseline" ? view.baseline : solver);
  const lines = () => [solverOf(whose()).name, ...facts().map((fact) => fact.join(": "))];
  const spot = {
    isChosen: cell === view.cell && solver === view.solver,
    describe: () => [...settingsAt(position), "", ...(pair?.trials ? lines() : [whyBlank(cell, pair)])],
    pick: () => choose({ at: "cell", cell, solver: challenger }),
  };
  if (!pair?.trials) return { ...spot, text: pair && "…" };
  const look = measure.kind !== "ratio" ? measure.lookOf(run) : isBaseline ? {} : measure.lookOf(pair);
  const flaggedRuns = measure.kind === "ratio" && !isBaseline ? pair.runs : [run];
  return { ...spot, ...look, isFlagged: flaggedRuns.some(({ flag }) => flag !== "none") };
}

function ratioCaption({ column }, challengerPhrase) {
  const cost = column === "speed_up" ? usualCriterion.cost : "work to settle";
  return (
    `The median ${cost} ${solverOf(view.baseline).phrase}, over that ${challengerPhrase}. Where one median is never ` +
    "or 0, only a bound is known; where both are never, there is no ratio."
  );
}

function drawHeatMap(parent, name, measure) {
  const parameters = [view.across, view.up].map((chosen) => mapParameters.find(({ name }) => name === chosen));
  const drawn = parameters.filter(Boolean);
  const asPoints = drawn.some(({ indices }) => !indices);
  // Steps that spread points evenly over a square.
  const [x, y] = [mapAxis(parameters[0], asPoints, 0.7549), mapAxis(parameters[1], asPoints, 0.5698)];
  const chosen = positionOf(placeOf(view.cell, view.solver));
  const spots = slicePositions(chosen, drawn)
    .filter((position) => !asPoints || cellsWithPairs.has(splitPlace(placeAt(position)).cell))
    .map((position) => ({ x: x.valueAt(position), y: y.valueAt(position), ...spotAt(position, measure) }));

  const overSolvers = drawn.includes(solverAxis);
  const phrase = overSolvers ? "with each solver" : solverOf(view.solver).phrase;
  const title = overSolvers && measure.whose !== "baseline" ? `${measure.name} ${phrase}` : measureTitle(measure);
  const held = settingsAt(
    chosen,
    cellParameters.filter(({ axis }) => drawn.every((other) => other.axis !== axis)),
  );
  const at = held.length ? `At ${held.join(", ")}.` : "";
  const isRatio = measure.kind === "ratio";
  const meaning = isRatio ? ratioCaption(measure, phrase) : `The ${title}. ${measure.advice}`;
  const solvers = overSolvers ? `Each solver against ${solverOf(view.baseline).name}` : solversText();
  const scale = { ...measure, label: isRatio ? `worse  ←  ${title}  →  better` : title };
  drawMap(parent, name, { x, y, spots, scale, asPoints, caption: `${meaning} ${at}`, subject: `${solvers}. ${at}` });
}

function addHeatMapControls(parent) {
  const controls = addBox(parent, "controls");
  const options = mapParameters.map(({ name }) => [name, name]);
  for (const [side, other] of view.up
    ? [
        ["across", "up"],
        ["up", "across"],
      ]
    : []) {
    const pick = (name) => choose({ [side]: name, [other]: name === view[other] ? view[side] : view[other] });
    addChoice(controls, side, side, options, view[side], pick);
  }
  addMeasureChoice(controls, "map", "first map", mapMeasures);
  addMeasureChoice(controls, "second", "second map", mapMeasures);
}

function drawHeatMaps(parent) {
  if (!cellPairs.baselines.has(view.baseline))
    return addNote(parent, "The page has no room for maps against this baseline. Narrow the report with --where.");
  addHeatMapControls(parent);
  const row = addBox(parent, "row");
  const measureOf = (chosen) => mapMeasures.find(({ key }) => key === chosen);
  drawHeatMap(row, "first-map", measureOf(view.map));
  drawHeatMap(row, "second-map", measureOf(view.second));
  addNote(parent, `Click a cell to choose it. The chosen one is ${cellText(view.cell)}.`, "quiet chosen-cell");
}
