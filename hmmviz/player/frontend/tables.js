// The model's tables. With a kernel, an entry can be typed or pasted over, dragged, or nudged with the up and down keys.

const PIXELS_A_NOTCH = 3;

function editableEntry(name, player) {
  let cell;
  let probabilities;
  let nudged = null; // a run of presses of the up and down keys: its gesture, and the value last asked for
  const set = (value, gesture) => player.act("entry", [...cell.entry, String(value)], { gesture });
  const input = textBox(name, (text) => set(text));
  const moved = (from, notches) => {
    if (probabilities) return Math.min(1, Math.max(0, Math.round(from * 100 + notches) / 100));
    return Number((from + notches * 0.01 * (Math.abs(from) || 1)).toPrecision(4));
  };
  input.addEventListener("keydown", (event) => {
    const notches = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!notches || composing(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const typed = input.hvOwn() && input.value.trim() ? Number(halfWidth(input.value).replace(",", ".")) : NaN;
    const value = moved(Number.isFinite(typed) ? typed : (nudged?.value ?? cell.value), notches);
    const run = (nudged = { gesture: nudged?.gesture ?? Math.random(), value });
    input.hvRevert();
    set(value, run.gesture).then(() => (run.value = null));
  });
  input.addEventListener("focus", () => input.select());
  input.addEventListener("blur", () => (nudged = null));
  input.addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text/plain");
    if (!/[\s,;，；、]/.test(text.trim())) return; // One number is pasted as text, like any other.
    event.preventDefault();
    input.hvRevert();
    set(text);
  });
  input.addEventListener("pointerdown", (down) => {
    if (down.button || document.activeElement === input) return;
    const byFinger = down.pointerType === "touch";
    // Where the tables are wider than their room, a finger slides them instead.
    const { tables } = player.parts;
    if (byFinger && tables.scrollWidth > tables.clientWidth + 1) return;
    down.preventDefault();
    input.setPointerCapture(down.pointerId);
    const [from, gesture] = [cell.value, Math.random()];
    let last = null;
    input.onpointermove = (event) => {
      const notches = Math.round((event.clientX - down.clientX + down.clientY - event.clientY) / PIXELS_A_NOTCH);
      const begun = byFinger ? Math.abs(event.clientX - down.clientX) > 12 : Math.abs(notches) >= 2;
      if (notches === last || (last === null && !begun)) return;
      last = notches;
      set(moved(from, notches), gesture);
    };
    // A finger that scrolls the page cancels the pointer, and has then neither dragged nor tapped.
    input.onpointercancel = () => (input.onpointermove = input.onpointerup = null);
    input.onpointerup = () => {
      input.onpointermove = input.onpointerup = null;
      (last === null ? input : player.root).focus({ preventScroll: true });
      if (last === null) input.select();
    };
  });
  input.hvCell = (now, table) => {
    [cell, probabilities] = [now, table.probabilities];
    input.hvPlace = String(now.entry);
    input.hvShow(now.text);
  };
  return input;
}

function buildTable(table, player) {
  const cells = table.cells.map((row, i) =>
    row.map((_, j) => {
      const name = [table.title, table.rows[i], table.columns[j]].filter(Boolean).join(", ");
      return h("td", {}, table.editable && editableEntry(name, player));
    }),
  );
  const heading = ({ lines, raised, leader }) => {
    const cell = h("th", { scope: "col", class: leader && "hv-led" }, h("div", {}, lines.join("\n")));
    setVariables(cell, { raised });
    return cell;
  };
  const pager = (axis, mark, pages) => {
    const turn = button(mark, () => player.act("page", [table.name, axis, pages]));
    named(turn, player.state.words[`more_${axis}`]);
    return player.live && pages > 1 && turn;
  };
  const element = h(
    "div",
    { class: `hv-table hv-of-${table.name}` },
    h("b", {}, table.title, pager("rows", "↓", table.pages[0]), pager("columns", "→", table.pages[1])),
    h(
      "table",
      { "aria-label": table.title },
      h("tr", {}, h("td"), ...table.heads.map(heading)),
      ...cells.map((row, i) => h("tr", {}, h("th", { scope: "row" }, table.rows[i] ?? ""), ...row)),
    ),
  );
  const heads = element.querySelectorAll("[scope=col]");
  return updating(element, (now) => {
    setVariables(element, { columns: now.columns.length, names: now.names, pitch: now.pitch, heads: now.head_lines });
    heads.forEach((head, j) => setVariables(head, { shift: now.heads[j].shift }));
    now.cells.forEach((row, i) =>
      row.forEach((cell, j) => {
        const box = cells[i][j];
        const was = box.hvShown ?? {};
        box.hvShown = cell;
        if (cell.value !== was.value || cell.lit !== was.lit || cell.direction !== was.direction) {
          box.className = `hv-entry${cell.lit ? " hv-lit" : cell.value ? "" : " hv-zero"}`;
          box.dataset.direction = ["▼", "", "▲"][cell.direction + 1];
          box.title = cell.value;
        }
        if (table.editable) box.firstChild.hvCell(cell, now);
        else write(box, cell.text);
      }),
    );
  });
}

function showTables(parent, tables, player) {
  const keyOf = ({ title, rows, columns, editable, pages, heads }) =>
    JSON.stringify([title, rows, columns, editable, pages, heads.map(({ shift, ...rest }) => rest)]);
  const sum = (of) => tables.reduce((total, table) => total + of(table), 0);
  parent.hidden = !tables.length;
  setVariables(parent, {
    rows: sum((table) => table.cells.length),
    above: sum((table) => 1.3 + 1.1 * table.head_lines), // the ems of titles and heads
    ems: Math.max(20, ...tables.map((table) => table.width)),
  });
  reconcile(parent, tables, keyOf, (table) => buildTable(table, player));
}

/** Tables that are larger than their room slide, so that the last lit entry is in sight. */
function revealLit(parent) {
  const sideways = parent.scrollWidth > parent.clientWidth + 1;
  const slides = sideways || parent.scrollHeight > parent.clientHeight + 1;
  parent.classList.toggle("hv-sliding", sideways);
  if (!slides || parent.contains(document.activeElement)) return;
  for (const entry of parent.querySelectorAll(".hv-lit")) {
    const [box, pane] = [entry.getBoundingClientRect(), parent.getBoundingClientRect()];
    const left = pane.left + entry.parentElement.firstChild.offsetWidth;
    parent.scrollLeft += Math.min(0, box.left - left) + Math.max(0, box.right - pane.right);
    parent.scrollTop += Math.min(0, box.top - pane.top) + Math.max(0, box.bottom - pane.bottom);
  }
}
