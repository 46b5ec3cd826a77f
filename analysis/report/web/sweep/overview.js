// The parts of the page that are words: the findings, a cell's table, and the provenance.

function drawFindings(parent, showCell) {
  const { where } = report.provenance;
  const count = report.cellCount / solverAxis.labels.length;
  const cells = format.counted(count, "cell") + (where.length ? ` where ${where.join(" and ")}` : "");
  addNote(parent, `${cells}; ${report.trialsText}${paired ? ", and every solver sees the same samples" : ""}.`, "quiet");

  const { headline, details, cautions, commands } = report.findings;
  addNote(parent, headline, "headline");
  const items = parent
    .append("ul")
    .selectAll("li")
    .data(details)
    .join("li")
    .text(({ text }) => text);
  const links = items
    .filter(({ settings }) => settings)
    .append("button")
    .attr("class", "link")
    .text(({ settings }) => settings);
  links.property("disabled", ({ place }) => !rowOfPlace.has(place)).on("click", ({ place }) => showCell(place));
  if (report.cellCount > 1) drawRanking(parent);
  for (const caution of cautions) addNote(parent, caution, "caution");
  if (commands.length) {
    addNote(parent, "To separate the recording with the best cell's parameters:");
    parent.append("pre").text(commands.join("\n"));
  }
  if (rowOfPlace.size < report.cellCount) {
    const held = `The findings cover every cell, but the figures have room for only ${format.count(rowOfPlace.size)}`;
    addNote(parent, `${held}, at even steps along the axes. Use --where to report on a part in full.`, "caution");
  }
}

// Each solver at its own best settings, best first within each problem.
function drawRanking(parent) {
  const several = report.ranking.some(({ problem }) => problem > 0);
  const box = parent.append("details").attr("id", "ranking").property("open", report.ranking.length <= 16);
  box.append("summary").text("Each solver at its best settings");
  const ifWork = (entry) => (report.showsWork ? [entry] : []);
  const headings = new Set(report.ranking.map(({ heading }) => heading));
  const rows = report.ranking.map(({ problem, solver, heading, cost, work, settings, flag }) => [
    problem,
    solver,
    headings.size > 1 ? `${heading}: ${cost}` : cost,
    ...ifWork(work),
    settings ?? `passed over, as in every cell ${report.flagReasons[flag]}`,
  ]);
  const shown = (row) => row.slice(several ? 0 : 1);
  const names = ["problem", "solver", headings.size === 1 ? [...headings][0] : "measure", ...ifWork("median work"), "settings"];
  addTable(box, shown(names), rows.map(shown));
}

function drawCellTable(parent, cell) {
  const row = (name, textOf) => [
    name,
    ...solvers.map((_, side) => textOf((column) => cell[`${side}_${column}`])),
  ];
  const share = (name) => (read) => {
    const [value, low, high] = ["", "_low", "_high"].map((end) => format.percent(read(`${name}_share${end}`)));
    return `${value}\n(${low} to ${high})`;
  };
  const median = (read) => {
    const [value, low, high] = ["", "_low", "_high"].map((end) => read(`median_${decisive}${end}`));
    const text = (number) => (decisive !== "mean_ici" ? format.count(number) : number === null ? "∞" : format.short(number));
    return text(value) + (low === null ? "" : `\n(${text(low)} to ${text(high)})`);
  };
  const decisive = `0_median_${cell.measure}` in cell ? cell.measure : "settled_at";
  const measure = (name, column, absent, digits = format.short) =>
    row(name, (read) => (read(column) === null ? absent : digits(read(column))));
  const box = parent.append("div").attr("class", "beside");
  addTable(
    box,
    [format.counted(cell.trials, "trial"), ...solvers.map(({ label }) => label)],
    [
      row("settled", share("settled")),
      row("diverged", share("diverged")),
      row(`median ${decisive}`, median),
      ...(report.showsWork ? [measure("median work_to_settle", "median_work_to_settle", "–", format.count)] : []),
      ...report.measures.filter(({ name }) => name !== decisive).map(({ name, merit }) =>
        measure(`median ${name}`, `median_${name}`, merit ? "−∞" : "∞", merit ? d3.format(".4f") : format.short),
      ),
      ...(observed ? [measure("agreement", "agreement", "–", d3.format(".2f"))] : []),
    ],
  );
  if (paired) {
    const pairs = [cell.wins, cell.losses, cell.ties].map(format.count).join(" / ");
    const rows = [
      [criteria[cell.measure].ratio, speedUpWithLimits(cell)],
      ...(report.showsWork ? [["speed-up in work", speedUpWithLimits(inWork(cell))]] : []),
      [`won, lost, tied ${solvers[1].label}`, pairs],
    ];
    addTable(box, ["verdict", verdictText(cell)], rows);
  }
  addNote(box, "Brackets hold 95% intervals.", "quiet").style("font-size", "13px");
  if (cell.flag !== "none") addNote(box, `Theory expects trouble here: ${report.flagReasons[cell.flag]}.`, "caution");
}

function drawProvenance(parent) {
  const { seed, fixed } = report.sweep;
  const { file, build, writers, sweepText } = report.provenance;
  const varied = report.grid.parameters.filter(isShown).map(({ name, labels, axis }) => {
    const size = axes[axis].size - (axes[axis] === solverAxis ? 1 : 0);
    const shown =
      labels.length < size ? ` (${format.count(labels.length)} of ${format.count(size)} are in the figures)` : "";
    return [name, (labels.length > 12 ? `${labels[0]} … ${labels.at(-1)}` : labels.join("; ")) + shown];
  });
  if (varied.length) addTable(parent, ["varied", "values"], varied);
  addFacts(parent, [["seed", seed], ...Object.entries(fixed)]);
  const runs = writers.map((run) => [run.started, run.host, run.workers, format.short(run.seconds), run.build]);
  addTable(parent, ["run started", "host", "workers", "seconds", "build"], runs);
  addNote(parent, `Made from ${file} by ${build}.  Drawn with D3.`, "quiet");
  if (sweepText === null) return;
  const details = parent.append("details");
  details.append("summary").text("The sweep, as it was run");
  details.append("pre").text(sweepText);
}
