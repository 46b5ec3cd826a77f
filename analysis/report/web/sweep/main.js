// Lays out the page, and draws it again when the reader chooses something. The address can set the first view:
// report.html#cell=12&axis=linear&trial=1

const address = new URLSearchParams(location.hash.slice(1));
const askedFor = (name) => Number(address.get(name) ?? NaN);
const pathTrials = d3.range(report.traces.cells[report.openingPlace]?.theory.length ?? 1);

// The maps open on the parameters that matter most.
const byImportance = Object.values(report.effects)
  .flat()
  .map(({ parameter }) => parameter);
const rankOf = ({ name }) => (byImportance.includes(name) ? byImportance.indexOf(name) : byImportance.length);
const [across, up] = [...mapParameters].sort((a, b) => rankOf(a) - rankOf(b));

const askedPlace = askedFor("cell") + solverAxis.stride * (askedFor("solver") || solverAxis.indices[0]);
const view = {
  position: positionOf(placeAt(positionOf(askedPlace)) === askedPlace ? askedPlace : report.openingPlace),
  logIterations: (address.get("axis") ?? (report.criteria.includes("time_to_recover") ? "linear" : "log")) !== "linear",
  trial: pathTrials.includes(askedFor("trial")) ? askedFor("trial") : 0,
  across,
  up,
  shareMap: shareMaps[0],
};

drawFindings(main.append("section").attr("id", "findings"), (place) => {
  choose({ position: positionOf(place) });
  document.getElementById("settled").scrollIntoView({ behavior: "smooth" });
});

const figures = main.append("div");
const chooser = figures.append("div").attr("class", "controls sticky");
const axisSelects = axes.filter(isShown).map(({ name, labels, axis }) =>
  addChoice(chooser, name, labels, 0, (place) =>
    choose({ position: Object.assign([...view.position], { [axis]: place }) }),
  ),
);
addChoice(chooser, "iteration axis", ["logarithmic", "linear"], view.logIterations ? 0 : 1, (place) =>
  choose({ logIterations: place === 0 }),
);

const settledBody = addSection(figures, "settled", usualCriterion.title);
const measuresBody = observed
  ? addSection(figures, "held-out", "On the held-out samples")
  : addSection(figures, "ici", "Interference between the outputs (ICI)");
let mapsBody = null;
if (across) {
  const section = addSection(figures, "maps", "Across the grid");
  addHeatMapControls(section, view, choose);
  mapsBody = section.append("div");
  drawEffects(addSection(figures, "effects", "Which parameters matter most"));
}
const pathsSection = addSection(figures, "paths", "The paths of W");
if (pathTrials.length > 1) {
  addChoice(pathsSection.append("div").attr("class", "controls"), "trial", pathTrials, view.trial, (trial) =>
    choose({ trial }),
  );
}
const pathsBody = pathsSection.append("div");
drawProvenance(addSection(main, "provenance", "Provenance"));
drawView();
addEventListener("hashchange", () => location.reload());

function choose(changes) {
  // What lies above the control may change its height, which must not move the control from under the pointer.
  const anchor = [...document.querySelectorAll("section")].find(
    (section) => section.getBoundingClientRect().bottom > 200,
  );
  const top = anchor.getBoundingClientRect().top;
  Object.assign(view, changes);
  drawView();
  scrollBy(0, anchor.getBoundingClientRect().top - top);
  const axis = view.logIterations ? "log" : "linear";
  const solver = solverAxis.indices[view.position.at(-1)];
  const cell = cellNumberAt(view.position);
  history.replaceState(null, "", `#cell=${cell}&solver=${solver}&axis=${axis}&trial=${view.trial}`);
}

function whyNoCurves(cell) {
  if (!cell) return "The sweep excludes this cell.";
  if (cell.trials === 0) return "No trial of this cell is done yet.";
  if (tracesOf(cell)) return null;
  const quoted = settingsAt(view.position, axes).map((setting) => `--where '${setting.replaceAll("'", "'\\''")}'`);
  return `The page has no room for this cell's curves. For them, add ${quoted.join(" ")} to icasweep report.`;
}

function drawView() {
  axisSelects.forEach((select, axis) => select.property("selectedIndex", view.position[axis]));
  if (mapsBody) drawHeatMaps(emptied(mapsBody), view, choose);
  const cell = cellAt(view.position);
  const excuse = whyNoCurves(cell);
  showSolversAt(view.position);
  if (!excuse) view.lastIteration = d3.max(tracesOf(cell).solvers, ({ iterations }) => iterations);
  emptied(settledBody);
  if (axisSelects.length)
    addNote(settledBody, `Cell ${cellNumberAt(view.position)}: ${settingsAt(view.position).join(", ")}`, "quiet");
  const row = settledBody.append("div").attr("class", "row");
  for (const [parent, drawFigure] of [
    [row, drawSettled],
    [emptied(measuresBody), observed ? drawHeldOut : drawIci],
    [emptied(pathsBody), drawPaths],
  ]) {
    if (excuse) addNote(parent, excuse);
    else drawFigure(parent, cell, tracesOf(cell), view);
  }
  if (cell?.trials) drawCellTable(row, cell);
}
