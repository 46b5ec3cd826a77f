// The view is all that the reader has chosen, as numbers and words. The address holds it, so that a reload, a link and
// the browser's history all bring it back. The page is made of parts, each drawn again when its view changes.

let view = {};
let completeView = null;
let addressTimer = null;
const parts = [];

// Of the allowed values, the one that was asked for, perhaps as text.
function oneOf(allowed, asked, otherwise = allowed[0]) {
  return allowed.find((value) => String(value) === String(asked)) ?? otherwise;
}

// `drawPart` fills an empty <div>, whenever one of the view's `keys` or the page's width has changed.
function addPart(parent, keys, drawPart) {
  parts.push({ body: parent.append("div"), keys, drawPart });
}

// The same for `update`, which changes what an earlier part has drawn.
function addUpdate(keys, update) {
  parts.push({ keys, drawPart: update });
}

// `complete` makes a whole and valid view of whatever is asked for.
function showPage(complete) {
  completeView = complete;
  const followAddress = () => {
    clearTimeout(addressTimer);
    view = complete(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
    drawParts();
  };
  followAddress();
  drawParts(); // a scroll bar may have taken some of the width
  addEventListener("popstate", followAddress);
  addEventListener("resize", drawParts);
  addEventListener("focusin", ({ target }) => keepInSight(target));
}

// The many changes of a gesture make one step in the history, once it rests.
function choose(changes, { inGesture = false } = {}) {
  view = completeView({ ...view, ...changes });
  keepingPlace(drawParts);
  clearTimeout(addressTimer);
  if (inGesture) addressTimer = setTimeout(storeView, 300);
  else storeView();
}

function storeView() {
  const address = `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value !== undefined))}`;
  if (address !== location.hash) history.pushState(null, "", address);
}

function drawParts() {
  const focused = document.activeElement;
  // While a part is empty the page is shorter, and the browser would scroll to stay within it.
  main.style("min-height", `${main.node().offsetHeight}px`);
  const width = pageWidth();
  for (const part of parts) {
    const shown = JSON.stringify([width, part.keys.map((key) => view[key])]);
    if (shown !== part.shown) part.drawPart(part.body && emptied(part.body));
    part.shown = shown;
  }
  main.style("min-height", null);
  if (!focused.isConnected) document.getElementById(focused.id)?.focus({ preventScroll: true });
}

// What lies above the reader may change its height, which must not move what they are looking at.
function keepingPlace(change) {
  const inUse = [...document.querySelectorAll("section:hover, section:focus-within")];
  const anchor = [...inUse, ...document.querySelectorAll("section")].find((section) => {
    const { top, bottom } = section.getBoundingClientRect();
    return top < innerHeight && bottom > 200;
  });
  const top = anchor?.getBoundingClientRect().top;
  change();
  if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - top);
}

// How far down the sticky bar would cover this element.
function coveredHeight(element) {
  const bar = document.querySelector(".sticky");
  const covers = bar && getComputedStyle(bar).position === "sticky" && !bar.contains(element);
  return covers && bar.parentNode.contains(element) ? bar.offsetHeight : 0;
}

// Browsers count an element under the bar as in sight. They scroll after the focus has moved, so this waits for that.
function keepInSight(element) {
  requestAnimationFrame(() => {
    const hidden = coveredHeight(element) + 8 - element.getBoundingClientRect().top;
    const takesKeys = element.matches(":focus-visible") && !element.closest(".sticky");
    if (takesKeys && element.isConnected && hidden > 8) scrollBy(0, -hidden);
  });
}

function scrollToSection(id) {
  const section = document.getElementById(id);
  scrollBy(0, section.getBoundingClientRect().top - coveredHeight(section) - 8);
}
