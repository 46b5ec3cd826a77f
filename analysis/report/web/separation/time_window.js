// The stretch of time that is in view, from sample `from` to sample `to`, and every way of moving it.

const lastSample = report.end - 1;
const shortestWindow = Math.min(16 * report.stride, lastSample - report.first);

function completeWindow(asked) {
  const [from, to] = [Number(asked.from ?? report.first), Number(asked.to ?? lastSample)];
  if (!Number.isFinite(to - from) || to <= from) return { from: report.first, to: lastSample };
  const length = Math.round(Math.min(Math.max(to - from, shortestWindow), lastSample - report.first));
  const start = Math.round(Math.max(report.first, Math.min(from, lastSample - length)));
  return { from: start, to: start + length };
}

// The window of this length that has `sample` so far along it, from 0 to 1.
function windowAround(sample, along, length) {
  const allowed = Math.max(length, shortestWindow);
  return { from: sample - along * allowed, to: sample + (1 - along) * allowed };
}

const sampleAt = (along, { from, to } = view) => from + along * (to - from);
const zoomed = (factor, along = 0.5) => windowAround(sampleAt(along), along, (view.to - view.from) / factor);
const panned = (share) => windowAround(sampleAt(share), 0, view.to - view.from);

const windowMoves = [
  { text: "←", name: "earlier", keys: ["ArrowLeft"], move: () => panned(-0.25) },
  { text: "→", name: "later", keys: ["ArrowRight"], move: () => panned(0.25) },
  { text: "+", name: "zoom in", keys: ["+", "="], move: () => zoomed(2) },
  { text: "−", name: "zoom out", keys: ["-"], move: () => zoomed(0.5) },
  { text: "Whole", name: "the whole recording", keys: ["0"], move: () => completeWindow({}) },
];

// With the digits that tell two samples apart.
function timeText(sample) {
  return d3.format(`.${Math.max(0, Math.ceil(Math.log10(rate)))}~f`)(sample / rate);
}

function windowText({ from, to } = view) {
  const range = `${timeText(from)} to ${timeText(to)}`;
  return report.sample_rate ? `${range} s` : `samples ${range}`;
}

// These stay while the window moves, so that a drag of the slider goes on.
function addWindowControls(controls) {
  for (const { text, name, move } of windowMoves)
    setAttributes(
      addButton(controls, text, () => choose(move())),
      { "aria-label": name, title: name },
    );
  const slider = draw(controls, "input", { type: "range", "aria-label": "start of the window", min: report.first });
  slider.on("input", () =>
    choose(windowAround(slider.node().valueAsNumber, 0, view.to - view.from), { inGesture: true }),
  );
  slider.on("keydown", followKey);
  addUpdate(["from", "to"], () => {
    setAttributes(slider, { max: lastSample - (view.to - view.from), "aria-valuetext": windowText() });
    slider.property("value", view.from);
  });
}

function followKey() {
  const { key, ctrlKey, metaKey, altKey } = d3.event;
  const asked = windowMoves.find(({ keys }) => keys.includes(key));
  if (!asked || ctrlKey || metaKey || altKey) return;
  d3.event.preventDefault();
  choose(asked.move(), { inGesture: true });
}

// One pointer drags, and two pinch. `alongOf` says how far along the window a pixel of the screen is.
function followPointers(area, alongOf) {
  const pointers = new Map();
  let start = null;
  const grip = () => {
    const [left, right] = d3.extent([...pointers.values()]);
    return { along: alongOf((left + right) / 2), spread: Math.max(right - left, 20), from: view.from, to: view.to };
  };
  area.on("pointerdown", () => {
    const { pointerId, clientX, button, target } = d3.event;
    if (button !== 0 || !target.closest("svg") || target.closest(".clickable")) return;
    area.node().setPointerCapture(pointerId);
    pointers.set(pointerId, clientX);
    start = grip();
  });
  area.on("pointermove", () => {
    if (!pointers.has(d3.event.pointerId)) return;
    pointers.set(d3.event.pointerId, d3.event.clientX);
    const { along, spread } = grip();
    const length = ((start.to - start.from) * start.spread) / spread;
    choose(windowAround(sampleAt(start.along, start), along, length), { inGesture: true });
  });
  area.on("pointerup pointercancel", () => {
    pointers.delete(d3.event.pointerId);
    start = grip();
  });
}

// A plain wheel still scrolls the page. A touchpad's pinch comes as a wheel with Ctrl.
function makePannable(area, alongOf) {
  const inWindow = () => Math.max(0, Math.min(1, alongOf(d3.event.clientX)));
  setAttributes(area, { class: "pannable", tabindex: 0, role: "group", "aria-label": "the sources" });
  area.on("keydown", followKey);
  area.on("dblclick", () => choose(zoomed(d3.event.shiftKey ? 0.25 : 4, inWindow())));
  area.on("wheel", () => {
    const { deltaX, deltaY, ctrlKey, metaKey } = d3.event;
    const zooms = ctrlKey || metaKey;
    if (!zooms && Math.abs(deltaX) <= Math.abs(deltaY)) return;
    d3.event.preventDefault();
    const factor = 2 ** Math.max(-1, Math.min(1, -deltaY / 60));
    choose(zooms ? zoomed(factor, inWindow()) : panned(deltaX / 500), { inGesture: true });
  });
  followPointers(area, alongOf);
}
