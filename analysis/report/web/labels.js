// Fits users' labels into the room that there is.

const fontFamily = "Helvetica, Arial, sans-serif";
const lineHeight = 14;
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `12px ${fontFamily}`;

function textWidth(text) {
  return ruler.measureText(text).width;
}

// Lines break at spaces, and within a word only if it is wider than a line.
function wrapped(text, width) {
  const lines = [""];
  for (const word of text.split(/(?<= )/)) {
    for (const piece of textWidth(word.trim()) > width ? [...word] : [word]) {
      if (lines.at(-1) && textWidth((lines.at(-1) + piece).trim()) > width) lines.push("");
      lines[lines.length - 1] += piece;
    }
  }
  return lines.map((line) => line.trim());
}

function areNumbers(labels) {
  return labels.every((label) => label !== "" && Number.isFinite(Number(label)));
}

function sharedLength(first, second = "") {
  let length = 0;
  while (length < first.length && first[length] === second[length]) ++length;
  return length;
}

// Keeps a label's start, and the word in which it parts from the label that is most like it.
function cutAround(label, parting, length) {
  if (parting < length - 4) return `${label.slice(0, length - 1)}…`;
  const head = Math.floor(length / 3);
  const room = length - head - 1;
  const word = label.slice(0, parting).search(/[^ ,=_[]*$/);
  const from = Math.min(Math.max(word, parting - Math.floor(room / 2)), label.length - room);
  const tail = from + room < label.length ? `${label.slice(from, from + room - 1)}…` : label.slice(from);
  return `${label.slice(0, head)}…${tail}`;
}

// The labels in at most so many letters each. Those that differ still do; at worst, by their numbers in the list.
function abridged(labels, length) {
  if (labels.every((label) => label.length <= length)) return labels;
  const sorted = [...new Set(labels)].sort();
  const cut = new Map();
  const uses = new Map();
  sorted.forEach((label, at) => {
    const parting = Math.max(sharedLength(label, sorted[at - 1]), sharedLength(label, sorted[at + 1]));
    cut.set(label, label.length <= length ? label : cutAround(label, parting, length));
    uses.set(cut.get(label), (uses.get(cut.get(label)) ?? 0) + 1);
  });
  return labels.map((label, at) => {
    const number = `… #${at + 1}`;
    return uses.get(cut.get(label)) > 1 ? label.slice(0, length - number.length) + number : cut.get(label);
  });
}
