// A frame's picture, with the buttons that enlarge its panels and the tables that stand for it in a screen reader.

const ENLARGE = "M2 2h5v2H4v3H2zM9 2h5v5h-2V4H9zM2 9h2v3h3v2H2zM12 9h2v5H9v-2h3z";
const REDUCE = "M5 2h2v5H2V5h3zM9 2h2v3h3v2H9zM2 9h5v5H5v-3H2zM9 9h5v2h-3v3H9z";
const FINGER = 20; // A tap this many pixels from a hotspot still hits it.
// The elements of a picture as drawing/svg.py writes them, and what a hotspot among them does.
const MARKS = /<[^>]*\/>|<(\w+).*?<\/\1>/gs;
const RESPONSE = /^<rect[^>]* data-(?:(action)|step="(\w+))/;

function icon(element, path) {
  element.innerHTML = `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${path}"/></svg>`;
  return element;
}

function showPicture(player, frame) {
  const { picture, zooms, spoken } = player.parts;
  const [width, height] = frame.size;
  const inside = frame.svg.indexOf(">") + 1;
  const opening = frame.svg.slice(0, inside);
  const svg = picture.firstChild ?? picture.appendChild(parsed(opening));
  if (opening !== svg.hvOpening) for (const { name, value } of parsed(opening).attributes) svg.setAttribute(name, value);
  svg.hvOpening = opening;
  svg.setAttribute("aria-label", frame.sentence);
  const usable = (mark) => {
    const [, action, step] = mark.match(RESPONSE) ?? [];
    return !action && (!step || player.offers(Number(step)));
  };
  const marks = frame.svg.slice(inside).match(MARKS);
  showMarkup(svg, player.live ? marks : marks.filter(usable));
  setVariables(picture.parentElement, { width, height, smallest: frame.least });
  const { enlarge, all_panels } = player.state.words;
  const panels = frame.enlarged === null ? frame.panels : [{ name: null, box: [0, 0, width, height] }];
  const zoom = ({ name, title }) => {
    const element = icon(button("", () => player.enlarge(name)), name === null ? REDUCE : ENLARGE);
    named(element, name === null ? all_panels : `${enlarge}: ${title}`);
    return updating(element, ({ box: [x, y, across] }) => setVariables(element, { x: (x + across) / width, y: y / height }));
  };
  reconcile(zooms, panels, ({ name, title }) => `${all_panels} ${name} ${title}`, zoom);
  if (player.live) showHandles(player, frame);
  // The tables are unseen, so the picture need not wait for them.
  const speak = () => reconcile(spoken, frame.textTables, ({ cells, columns }) => `${cells.length} ${columns.length}`, spokenTable);
  clearTimeout(spoken.hvTimer);
  if (player.live && spoken.firstChild) spoken.hvTimer = setTimeout(speak, AFTER_FRAME);
  else speak();
}

function spokenTable({ columns, cells }) {
  const line = (row) => h("tr", {}, h("th", { scope: "row" }), ...row.map(() => h("td")));
  const heads = h("tr", {}, h("td"), ...columns.map(() => h("th", { scope: "col" })));
  const table = h("table", {}, h("caption"), h("thead", {}, heads), h("tbody", {}, ...cells.map(line)));
  const boxes = table.querySelectorAll("caption, th, td");
  return updating(table, (now) => {
    const texts = [now.caption, "", ...now.columns, ...now.cells.flatMap((row, i) => [now.rows[i], ...row])];
    boxes.forEach((box, index) => write(box, texts[index] ?? ""));
  });
}

/** The hotspot that was clicked, or the nearest one under a finger. */
function hotspotOf(event) {
  const hit = event.target.closest(".hv-hotspot");
  if (hit || event.pointerType !== "touch") return hit;
  const distance = (spot) => {
    const { left, right, top, bottom } = spot.getBoundingClientRect();
    const { clientX: x, clientY: y } = event;
    return Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
  };
  const near = [...event.currentTarget.querySelectorAll(".hv-hotspot:not(.hv-pick)")].filter((spot) => distance(spot) <= FINGER);
  return near.sort((a, b) => distance(a) - distance(b))[0];
}
