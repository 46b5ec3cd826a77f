// What the sweep is, what it has found, and what the page had no room for.

function drawIntroduction(parent) {
  const { where } = report.provenance;
  const cells = format.counted(report.cellCount, "cell") + (where.length ? ` where ${where.join(" and ")}` : "");
  const fairness = paired ? ", and every solver sees the same samples" : "";
  addNote(parent, `${cells}; ${report.trialsText}${fairness}.`, "quiet");
}

// It shows this place against the first solver.
function addCellLink(parent, text, place) {
  const { cell, solver } = splitPlace(place);
  const show = () => {
    choose({ at: "cell", cell, baseline: 0, solver: solver || view.solver });
    scrollToSection("settled");
  };
  addButton(parent, text, show, "link").property("disabled", !cellsWithPairs.has(cell));
}

function drawFindings(parent) {
  const { headline, details, cautions, commands } = report.findings;
  // With many solvers it has a clause for each.
  addNote(parent, headline, headline.length < 250 ? "headline" : null);
  const list = parent.append("ul");
  for (const { text, settings, place } of details) {
    const item = list.append("li").text(text);
    if (settings) addCellLink(item, settings, place);
  }
  for (const caution of [...cautions, ...cautionsOfRoom()]) addNote(parent, caution, "caution");
  if (commands.length) {
    addNote(parent, "To separate the recording with the best cell's parameters:");
    parent.append("pre").text(commands.join("\n"));
  }
}

function cautionsOfRoom() {
  const cautions = [];
  const held = cellPairs.all.filter((pair) => pair.baseline_place < report.placeStride).length;
  if (held < report.cellCount * Math.max(1, report.solvers.length - 1)) {
    const room = `The findings cover every cell, but the figures have room for only ${format.count(held)} comparisons`;
    cautions.push(`${room}, at even steps along the axes. Use --where to report on a part in full.`);
  }
  if (manySolvers && cellPairs.baselines.size < report.solvers.length) {
    const room = `Within a cell, the page has room for ${cellPairs.baselines.size} of the solvers as the baseline`;
    cautions.push(`${room}. For another pair, narrow the report with --where, as in --where solver=NAME,NAME.`);
  }
  return cautions;
}
