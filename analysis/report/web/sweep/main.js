// Lays out a sweep's page.

const pairKeys = ["cell", "baseline", "solver", "at", "problem"];

function addRanking() {
  if (report.ranking.length === 0 || (report.cellCount === 1 && !manySolvers)) return;
  addPart(addSection(main, "ranking", "Each solver at its best settings"), pairKeys, drawRanking);
}

function drawPair(parent) {
  if (cellAxes.length || manySolvers) addNote(parent, subjectText(), "quiet subject");
  const row = addBox(parent, "row");
  withScene(row, drawSettled);
  if (chosenPair()?.trials) drawPairTable(row, chosenPair());
}

drawIntroduction(main);
if (manySolvers) addRanking();
drawFindings(addSection(main, "findings", manySolvers && "Findings"));
if (!manySolvers) addRanking();

const underBar = main.append("div");
addPart(addBox(underBar, "sticky"), [...pairKeys, "axis"], drawBar);
addPart(addSection(underBar, "settled", usualCriterion.title), [...pairKeys, "axis"], drawPair);
const traceSection = observed
  ? addSection(underBar, "held-out", "On the held-out samples")
  : addSection(underBar, "ici", "Interference between the outputs (ICI)");
addPart(traceSection, [...pairKeys, "axis"], (parent) => withScene(parent, observed ? drawHeldOut : drawIci));
if (mapNames.length) {
  addPart(
    addSection(underBar, "maps", "Across the grid"),
    [...pairKeys, "across", "up", "map", "second"],
    drawHeatMaps,
  );
  addPart(
    addSection(underBar, "effects", "Which parameters matter most"),
    ["baseline", "solver", "effect"],
    drawEffects,
  );
}
addPart(addSection(underBar, "paths", "The paths of W"), [...pairKeys, "axis", "trial"], (parent) =>
  withScene(parent, drawPaths),
);
drawProvenance(addSection(main, "provenance", "Provenance"));
showPage(completeSweepView);
