// A builder for each kind of `Control`. Each gives an element whose hvUpdate takes the control's new value.

function updating(element, update) {
  return Object.assign(element, { hvUpdate: update });
}

function pressing(className) {
  return (control, player) => {
    let value;
    const press = () => (control.kind === "jump" ? player.go(value) : player.act(control.name, value));
    const element = button(control.label, press, { class: className });
    return updating(element, (now) => {
      value = now.value;
      element.disabled = now.disabled ?? false;
    });
  };
}

const CONTROLS = {
  button: pressing(""),
  link: pressing("hv-link"),
  jump: pressing("hv-link"),

  switch(control, player) {
    const buttons = control.options.map(([key, label]) => button(label, () => player.act(control.name, key)));
    const group = h("span", { class: "hv-switch", role: "group", "aria-label": control.label }, ...buttons);
    return updating(group, (now) =>
      buttons.forEach((each, index) => each.setAttribute("aria-pressed", now.options[index][0] === now.value)),
    );
  },

  menu(control, player) {
    const menu = h(
      "select",
      { "aria-label": control.label, title: control.label },
      h("option", { disabled: "", hidden: "" }, control.label),
      ...control.options.map(([, label]) => h("option", {}, label)),
    );
    menu.onchange = () => {
      player.act(control.name, control.options[menu.selectedIndex - 1][0]);
      player.root.focus();
    };
    return updating(menu, (now) => (menu.selectedIndex = 1 + now.options.findIndex(([key]) => key === now.value)));
  },

  field(control, player) {
    const input = textBox(control.label, (text) => player.act(control.name, text, { origin: input }));
    return updating(h("label", { class: "hv-field" }, control.label, input), (now) => input.hvShow(now.value ?? ""));
  },

  slider(control, player) {
    const [min, max] = control.limits;
    const input = h("input", { type: "range", min, max, step: (max - min) / 200 });
    const output = h("output");
    let gesture = null;
    input.oninput = () => player.act(control.name, Number(input.value), { gesture: (gesture ??= Math.random()) });
    input.onchange = () => (gesture = null);
    return updating(h("label", { class: "hv-field" }, control.label, input, output), (now) => {
      if (gesture === null) input.value = now.value;
      output.textContent = Number(now.value.toPrecision(3));
    });
  },

  audio(control) {
    const audio = h("audio", { controls: "", "aria-label": control.label });
    return updating(audio, (now) => audio.getAttribute("src") === now.value || (audio.src = now.value));
  },
};

function showControls(parent, controls, player) {
  const keyOf = ({ kind, name, label, options }) => JSON.stringify([kind, name, label, options]);
  reconcile(parent, controls, keyOf, (control) => CONTROLS[control.kind](control, player));
}

/** The panel that adds, renames and removes states and symbols. */
function labelsPanel(groups, words, player) {
  const column = ({ kind, title, add, labels }) =>
    h(
      "div",
      { class: "hv-labels" },
      h("b", {}, title),
      h("div", {}, ...labels.map((label, index) => {
        const input = textBox(`${words.rename} ${label}`, (text) =>
          player.act("rename", [kind, index, text], { origin: input }));
        input.hvShow(label);
        const remove = button("×", () => player.act("remove", [kind, index]));
        named(remove, `${words.remove} ${label}`);
        return h("span", {}, input, remove);
      })),
      button(add, () => player.act("add", kind)),
    );
  return groups.map(column);
}

/** The panel that saves the view. Steps are counted from 1, as beside the slider. */
function savePanel(state, player) {
  const { words } = state;
  const bound = (label, value) => h("input", { type: "number", min: 1, max: state.count, value, "aria-label": label });
  const start = state.count > state.mostFrames ? player.step + 1 : 1;
  const first = bound(words.first_saved, start);
  const last = bound(words.last_saved, Math.min(state.count, start + state.mostFrames - 1));
  const choice = ([suffix, label]) => button(label, () => player.save(suffix, first.valueAsNumber, last.valueAsNumber));
  return [
    h("div", { class: "hv-formats" }, h("span", {}, words.steps, first, "–", last), ...state.formats.map(choice)),
  ];
}
