// The files of this folder are joined into one module, in the order that frames.py gives.

const AFTER_FRAME = 20; // Work that is put off for this many ms does not hold up the next frame.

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
  if (element.title === name) return;
  element.title = name;
  element.setAttribute("aria-label", name);
}

/** Keep `parent`'s children in step with `items`. Those whose key is unchanged are reused, so they keep the focus
    and the browser need not lay them out again. */
function reconcile(parent, items, keyOf, build) {
  const old = new Map();
  for (const child of parent.children) old.get(child.hvKey)?.push(child) ?? old.set(child.hvKey, [child]);
  const children = items.map((item) => {
    const key = keyOf(item);
    return old.get(key)?.shift() ?? Object.assign(build(item), { hvKey: key });
  });
  const [unused, active] = [[...old.values()].flat(), document.activeElement];
  const handOver = active?.hvPlace && unused.some((child) => child.contains(active)) && active.hvRetire();
  unused.forEach((child) => child.remove());
  let next = parent.firstElementChild;
  children.forEach((child, index) => {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
    child.hvUpdate?.(items[index]);
  });
  if (handOver) handOver([...parent.querySelectorAll("input")].find((box) => box.hvPlace === active.hvPlace));
}

/** Set a property unless it has that value. The browser would lay out the same text again. */
function change(element, property, value) {
  if (element[property] !== value) element[property] = value;
}

/** Set an element's text. Its node is kept, since a new one makes the browser check the styles of the whole notebook. */
function write(element, text) {
  const node = element.firstChild;
  if (text && node?.nodeType === Node.TEXT_NODE && !node.nextSibling) change(node, "data", String(text));
  else change(element, "textContent", text);
}

function setVariables(element, values) {
  const set = (element.hvVariables ??= {});
  for (const name in values) if (set[name] !== values[name]) element.style.setProperty(`--${name}`, (set[name] = values[name]));
}

/** Make an element's type smaller until its content fits it. The style sheet keeps it from becoming too small. */
function shrinkToFit(element, inner = element) {
  let most = 1; // Each try costs a layout, so sizes that are sure to be too wide are left out.
  for (const fit of [1, 0.93, 0.86, 0.8, 0.7]) {
    if (fit > most) continue;
    setVariables(element, { fit });
    const share = (inner.clientWidth + 1) / inner.scrollWidth;
    if (share >= 1 && element.scrollHeight <= element.clientHeight + 1) break;
    most = Math.max(0.7, fit * share);
  }
}

function fromBase64(base64) {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

const KEY_S = 83; // Jupyter reads its shortcuts by keyCode, which is the same on a Cyrillic keyboard.

/** Digits and signs from an input method, as their keys give them when it is off. */
function halfWidth(text) {
  return text.normalize("NFKC").replace(/[。、ー−]/g, (sign) => ".,--"["。、ー−".indexOf(sign)]);
}

/** A text box that commits on Enter, on leaving it or on Ctrl+S, and goes back on Escape.
    `commit` promises the kernel's reply. */
function textBox(label, commit, { onLeaving = true } = {}) {
  let shown = "";
  let typing = false;
  let waiting = 0;
  const put = (text) => {
    input.removeAttribute("aria-invalid");
    if (input.value === text) return;
    // Tab selects a box's text, and it must stay selected for the next key to replace it.
    const whole = input.selectionEnd - input.selectionStart === input.value.length;
    input.value = text;
    if (whole && document.activeElement === input) input.select();
  };
  const send = async () => {
    typing = false;
    waiting += 1;
    const reply = await commit(input.value);
    waiting -= 1;
    if (typing || waiting) return;
    if (!reply.error) return put(shown);
    input.setAttribute("aria-invalid", "true");
    input.selectionStart = input.selectionEnd; // The text is there to be corrected, so the next key must not replace it.
  };
  const leave = () => typing && onLeaving && send();
  const input = h("input", {
    type: "text", "aria-label": label, spellcheck: "false", autocomplete: "off", autocapitalize: "off", enterkeyhint: "go",
    oninput: () => (typing = true),
    onblur: leave,
    onkeydown: (event) => {
      if (composing(event)) return;
      if ((event.ctrlKey || event.metaKey) && event.keyCode === KEY_S) leave();
      if (event.key === "Enter" && (typing || input.hasAttribute("aria-invalid"))) send();
      if (event.key !== "Escape") return;
      input.hvRevert();
      input.closest(".hmmviz-player").focus();
    },
  });
  /** Show the kernel's `text`, once the user's own is dealt with. `typed` replaces the user's; null drops it. */
  input.hvShow = (text, typed) => {
    shown = text;
    if (typed !== undefined) typing = typed !== null;
    if (typeof typed === "string" || !(typing || waiting)) put(typed ?? text);
  };
  input.hvRevert = () => input.hvShow(shown, null);
  /** Before a box in use is removed. The result hands its focus and its half-typed text to the box with the same
      `hvPlace`, or commits the text if there is none. */
  input.hvRetire = () => {
    const [typed, selection] = [typing, [input.selectionStart, input.selectionEnd]];
    typing = false;
    return (heir) => {
      if (!heir) return typed && send();
      heir.focus({ preventScroll: true });
      if (!typed) return heir.select();
      heir.hvShow(heir.value, input.value);
      heir.setSelectionRange(...selection);
    };
  };
  return Object.assign(input, { hvWaiting: () => waiting > 0, hvOwn: () => typing || waiting > 0 });
}

/** Install a base64 font in place of an earlier one. Given as bytes it is ready at once; given as a CSS rule,
    Chromium keeps drawing boxes for the first words that asked for it. */
function useFont(base64, earlier = null) {
  const face = base64 ? new FontFace("hmmviz CJK", fromBase64(base64)) : null;
  if (earlier) document.fonts.delete(earlier);
  if (face) document.fonts.add(face);
  return face;
}
