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
      change(element, "disabled", now.disabled ?? false);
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
    return updating(menu, (now) => {
      menu.hvRevert = () => change(menu, "selectedIndex", 1 + now.options.findIndex(([key]) => key === now.value));
      menu.hvRevert();
    });
  },

  field(control, player) {
    if (control.place === "explanation") return answerField(control, player);
    const input = textBox(control.label, (text) => player.act(control.name, text));
    input.hvPlace = control.name;
    let value = null;
    // Refused text stays until the field's value changes, so a missing symbol can be added and the text sent again.
    return updating(h("label", { class: "hv-field" }, control.label, input), (now) => {
      if (now.value !== value) input.hvShow((value = now.value) ?? "");
    });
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

/** An answer costs a try, so only Enter sends it. Until then it waits at its blank, whatever else is looked at. */
function answerField(control, player) {
  let blank = null;
  const send = (text) => {
    player.halfTyped.delete(blank);
    input.select(); // so that the next answer can be typed at once
    return player.act(control.name, text);
  };
  const input = textBox(control.label, send, { onLeaving: false });
  input.addEventListener("input", () => player.halfTyped.set(blank, input.value));
  input.addEventListener("keydown", (event) => event.key === "Escape" && !composing(event) && player.halfTyped.delete(blank));
  return updating(h("label", { class: "hv-field" }, control.label, input), (now) => {
    const [last, ahead] = [blank, input.hvWaiting()];
    blank = `${player.state.title} ${player.shown.counter}`;
    // What is typed while an answer is being judged belongs to the blank that follows it.
    const text = player.halfTyped.get(ahead ? last : blank);
    if (ahead) player.halfTyped.delete(last);
    if (text !== undefined) player.halfTyped.set(blank, text);
    input.hvShow(now.value ?? "", text ?? null);
  });
}

function showControls(parent, controls, player) {
  const keyOf = ({ kind, name, label, options }) => JSON.stringify([kind, name, label, options]);
  reconcile(parent, controls, keyOf, (control) => CONTROLS[control.kind](control, player));
}
