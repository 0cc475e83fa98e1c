// The files of this folder are joined into one module, in the order that frames.py gives.

/** Make an element. Strings among the children become text nodes, so labels are never parsed as HTML. */
function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

function named(element, name) {
  element.title = name;
  element.setAttribute("aria-label", name);
}

/** Keep `parent`'s children in step with `items`, reusing those whose key is unchanged, so focus survives. */
function reconcile(parent, items, keyOf, build) {
  const old = new Map([...parent.children].map((child) => [child.hvKey, child]));
  const keys = items.map(keyOf);
  for (const [key, child] of old) if (!keys.includes(key)) child.remove();
  items.forEach((item, index) => {
    const child = old.get(keys[index]) ?? Object.assign(build(item), { hvKey: keys[index] });
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
    child.hvUpdate?.(item);
  });
}

/** Make each element's type smaller until its content fits it. All are set, then all measured: one layout a round. */
function shrinkToFit(...elements) {
  const overflows = (element) =>
    element.scrollWidth > element.clientWidth + 1 || element.scrollHeight > element.clientHeight + 1;
  for (let fit = 1; fit > 0.35 && elements.length; fit *= 0.93) {
    for (const element of elements) element.style.setProperty("--fit", fit);
    elements = elements.filter(overflows);
  }
}

/** A text box that commits on Enter or on leaving it, and goes back on Escape. */
function textBox(label, commit, attributes = {}) {
  let shown = "";
  let typing = false;
  const send = () => {
    typing = false;
    commit(input.value, input);
  };
  const input = h("input", {
    type: "text", "aria-label": label, spellcheck: "false", autocomplete: "off", ...attributes,
    oninput: () => (typing = true),
    onblur: () => typing && send(),
    onkeydown: (event) => {
      if (event.key === "Enter" && !event.isComposing && (typing || input.hasAttribute("aria-invalid"))) send();
      if (event.key !== "Escape") return;
      typing = false;
      input.hvShow(shown);
      input.closest(".hmmviz-player").focus();
    },
  });
  input.hvShow = (text) => {
    shown = text;
    if (typing) return;
    if (input.value !== text) input.value = text;
    input.removeAttribute("aria-invalid");
  };
  return input;
}

/** Install a base64 font in place of an earlier one. Given as bytes it is ready at once; given as a CSS rule,
    Chromium keeps drawing boxes for the first words that asked for it. */
function useFont(base64, earlier = null) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const face = base64 ? new FontFace("hmmviz CJK", bytes) : null;
  if (earlier) document.fonts.delete(earlier);
  if (face) document.fonts.add(face);
  return face;
}
