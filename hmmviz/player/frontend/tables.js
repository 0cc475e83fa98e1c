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
    const typed = input.hvOwn() && input.value.trim() ? Number(input.value.replace(",", ".")) : NaN;
    const value = moved(Number.isFinite(typed) ? typed : (nudged?.value ?? cell.value), notches);
    const run = (nudged = { gesture: nudged?.gesture ?? Math.random(), value });
    input.hvRevert();
    set(value, run.gesture).then(() => (run.value = null));
  });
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
    down.preventDefault();
    input.setPointerCapture(down.pointerId);
    const [from, gesture] = [cell.value, Math.random()];
    let last = null;
    input.onpointermove = (event) => {
      const notches = Math.round((event.clientX - down.clientX + down.clientY - event.clientY) / PIXELS_A_NOTCH);
      if (notches === last || (last === null && Math.abs(notches) < 2)) return;
      last = notches;
      set(moved(from, notches), gesture);
    };
    input.onlostpointercapture = () => {
      input.onpointermove = input.onlostpointercapture = null;
      (last === null ? input : player.root).focus({ preventScroll: true });
      if (last === null) input.select();
    };
  });
  input.hvCell = (now, table) => {
    [cell, probabilities] = [now, table.probabilities];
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
  const heading = (label, scope, caption = label) => h("th", { scope, title: label }, h("div", {}, caption));
  const pager = (axis, mark, pages) => {
    const turn = button(mark, () => player.act("page", [table.name, axis, pages]));
    named(turn, player.state.words[`more_${axis}`]);
    return player.live && pages > 1 && turn;
  };
  const element = h(
    "div",
    { class: `hv-table hv-of-${table.name}`, style: `--columns:${table.columns.length}` },
    h("b", {}, table.title, pager("rows", "↓", table.pages[0]), pager("columns", "→", table.pages[1])),
    h(
      "table",
      {},
      h("tr", {}, h("td"), ...table.columns.map((label, j) => heading(label, "col", table.captions[j]))),
      ...cells.map((row, i) => h("tr", {}, heading(table.rows[i] ?? "", "row"), ...row)),
    ),
  );
  return updating(element, (now) =>
    now.cells.forEach((row, i) =>
      row.forEach((cell, j) => {
        const box = cells[i][j];
        box.className = `hv-entry${cell.lit ? " hv-lit" : cell.value ? "" : " hv-zero"}`;
        box.dataset.direction = ["▼", "", "▲"][cell.direction + 1];
        box.title = cell.value;
        box.style.setProperty("--ems", cell.ems);
        if (table.editable) box.firstChild.hvCell(cell, now);
        else box.textContent = cell.text;
      }),
    ),
  );
}

function showTables(parent, tables, player) {
  const keyOf = ({ title, rows, columns, editable, pages }) => JSON.stringify([title, rows, columns, editable, pages]);
  const before = [...parent.children];
  parent.hidden = !tables.length;
  parent.style.setProperty("--lines", tables.reduce((lines, table) => lines + table.cells.length + 2.35, 0));
  const longest = Math.max(0, ...tables.flatMap((table) => table.rows.map((label) => label.length)));
  parent.style.setProperty("--letters", longest);
  reconcile(parent, tables, keyOf, (table) => buildTable(table, player));
  for (const table of parent.children) {
    if (!before.includes(table)) shrinkToFit(...table.querySelectorAll("th div"));
  }
}
