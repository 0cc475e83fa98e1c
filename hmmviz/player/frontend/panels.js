// The parts of a live player that come and go: its two panels, and the offer of saved work.

/** The panel that adds, renames and removes states and symbols. Its boxes outlive an edit, with what is typed in them. */
function showLabels(parent, groups, player) {
  const { words } = player.state;
  const row = (kind, index) => {
    const input = textBox("", (text) => player.act("rename", [kind, index, text]));
    input.hvPlace = `${kind} ${index}`;
    const remove = button("×", () => player.act("remove", [kind, index]));
    return updating(h("span", {}, input, remove), ({ label }) => {
      input.hvShow(label);
      input.setAttribute("aria-label", `${words.rename} ${label}`);
      named(remove, `${words.remove} ${label}`);
    });
  };
  const column = ({ kind, title, add }) => {
    const rows = h("div");
    const element = h("div", { class: "hv-labels" }, h("b", {}, title), rows, button(add, () => player.act("add", kind)));
    return updating(element, ({ labels }) => {
      const items = labels.map((label, index) => ({ label, index }));
      reconcile(rows, items, ({ index }) => index, ({ index }) => row(kind, index));
    });
  };
  reconcile(parent, groups, ({ kind, title }) => kind + title, column);
}

/** The panel that saves the view. Steps are counted from 1, as beside the slider. */
function savePanel(state, player) {
  const { words } = state;
  // A box of the type "number" drops an input method's digits.
  const bound = (label, value) => h("input", { type: "text", inputmode: "numeric", value, "aria-label": label });
  const read = (box) => parseInt(halfWidth(box.value), 10);
  const start = state.count > state.mostFrames ? player.step + 1 : 1;
  const first = bound(words.first_saved, start);
  const last = bound(words.last_saved, Math.min(state.count, start + state.mostFrames - 1));
  const choice = ([suffix, label]) => button(label, () => player.save(suffix, read(first), read(last)));
  return [
    h("div", { class: "hv-formats" }, h("span", {}, words.steps, first, "–", last), ...state.formats.map(choice)),
  ];
}

/** The bar that offers saved work back, the newest first. Where there are several pieces, a menu picks by time. */
function showOffers(player, offers, { words, language }, chosen = 0) {
  const parent = player.parts.offer;
  if (parent.contains(document.activeElement)) player.root.focus({ preventScroll: true });
  if (!offers.length) return parent.replaceChildren();
  const when = ({ saved }) => new Date(saved).toLocaleString(language, { dateStyle: "medium", timeStyle: "medium" });
  const menu = h("select", { "aria-label": words.saved_at }, ...offers.map((offer) => h("option", {}, when(offer))));
  menu.selectedIndex = chosen;
  menu.onchange = () => {
    showOffers(player, offers, { words, language }, menu.selectedIndex);
    parent.querySelector("select").focus();
  };
  const choice = (name) => button(words[name], () => player.act(name, offers[chosen].id));
  const time = offers.length > 1 ? menu : h("time", {}, when(offers[0]));
  parent.replaceChildren(h("span", {}, offers[chosen].text), time, choice("restore"), choice("discard"));
}
