// Where the results came from.

function variedRow({ name, labels, axis }) {
  const { size } = axes[axis];
  const held = labels.length < size ? ` (${format.count(labels.length)} of ${format.count(size)} are in the page)` : "";
  const distinct = [...new Set(labels)];
  return [name, (distinct.length > 16 ? `${labels[0]} … ${labels.at(-1)}` : distinct.join("; ")) + held];
}

function drawProvenance(parent) {
  const { seed, fixed } = report.sweep;
  const { file, build, writers, sweepText } = report.provenance;
  const varied = [...cellParameters, ...(manySolvers ? [solverAxis] : [])];
  if (varied.length) addTable(parent, ["varied", "values"], varied.map(variedRow));
  addFacts(parent, [["seed", seed], ...Object.entries(fixed)]);
  const runs = writers.map((run) => [run.started, run.host, run.workers, format.short(run.seconds), run.build]);
  addTable(parent, ["run started", "host", "workers", "seconds", "build"], runs);
  addNote(parent, `Made from ${file} by ${build}.  Drawn with D3.`, "quiet");
  if (sweepText === null) return;
  parent.append("h3").text("The sweep, as it was run");
  parent.append("pre").text(sweepText);
}
