// Lays out a separation's page. Its view is the window in time, the components that are shown, and their weights' unit:
// separated.html#from=5000&to=7000&components=3&weights=scaled

function drawOverview(section) {
  const linesOf = (text) => text.split("\n").filter((line) => line);
  const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
  const counts = [format.counted(components.length, "component"), format.counted(report.channels.length, "channel")];
  addNote(section, counts.join(" from ") + (report.converged ? "" : ", not converged"), "headline");
  addNote(section, report.ending, report.converged ? "quiet" : "caution");
  for (const warning of linesOf(report.warnings)) addNote(section, sentence(warning), "caution");
  section.append("ul").selectAll("li").data(linesOf(report.notes)).join("li").text(sentence);
  const isPart = report.end - report.first < report.samples;
  addFacts(section, [
    ["samples", format.count(report.samples)],
    ["sample rate", report.sample_rate ? `${d3.format(",.6~g")(report.sample_rate)} Hz` : "not given"],
    ["rank", report.rank],
    ...(isPart ? [["waveforms and spectra of", windowText(completeWindow({}))]] : []),
  ]);
}

function drawProvenance(section) {
  const valueText = (value) => (typeof value === "string" ? value : abridged([JSON.stringify(value)], 200)[0]);
  addFacts(
    section,
    Object.entries(JSON.parse(report.parameters)).map(([name, value]) => [name, valueText(value)]),
  );
  addNote(section, report.build, "quiet");
}

drawOverview(addSection(main, "findings"));
addSources(main.append("div"));
const componentSection = addSection(main, "components", report.isRoom ? "The components" : "Kurtosis and the score");
if (!report.isRoom) addPart(componentSection, [], drawScores);
drawComponentTable(componentSection);
if (!report.isRoom) addPart(addSection(main, "convergence", "Convergence"), [], drawConvergence);
drawProvenance(addSection(main, "provenance", "Provenance"));
showPage((asked) => ({
  ...completeWindow(asked),
  components: oneOf(
    componentGroups.map(([key]) => key),
    asked.components,
  ),
  // Weights in different units cannot be compared.
  weights: report.isRoom ? undefined : oneOf(["units", "scaled"], asked.weights, hasOneUnit ? "units" : "scaled"),
}));
