// Markup from Python: a picture's marks, and the lines of a formula. Most of it is the same in the next frame, or differs
// only in its numbers. Making an element costs the browser far more than changing one, so few are made.

// An attribute's value or a text. Python escapes every <, > and " that could be taken for the end of one.
const VALUES = /="([^"]*)"|>([^<]+)(?=<)/;
// The parser does not take these as they stand.
const DECODED = /[&\r\0]/;

function parsed(markup) {
  return Object.assign(h("template"), { innerHTML: markup }).content.firstElementChild;
}

/** Make `parent`'s children the elements that `pieces` describe. */
function showMarkup(parent, pieces) {
  const places = new Map(pieces.map((piece, place) => [piece, place]));
  const old = [...parent.children];
  const present = new Set(old.map((element) => element.hvMarkup));
  const lacking = [];
  let next = 0;
  pieces.forEach((piece, place) => {
    // An element that no piece from here on describes becomes this one if it can, and otherwise goes.
    while (old[next] && !(places.get(old[next].hvMarkup) >= place)) {
      if (!present.has(piece) && rewrite(old[next], piece)) break;
      old[next++].remove();
    }
    if (old[next]?.hvMarkup === piece) next += 1;
    else lacking.push({ piece, before: old[next] ?? null });
  });
  old.slice(next).forEach((element) => element.remove());
  if (!lacking.length) return;
  const made = parsed(`<${parent.localName}>${lacking.map(({ piece }) => piece).join("")}</${parent.localName}>`);
  for (const { piece, before } of lacking) {
    parent.insertBefore(Object.assign(made.firstElementChild, { hvMarkup: piece }), before);
  }
}

/** Give an element the values and texts of other markup, and say whether that was all in which they differ. */
function rewrite(element, markup) {
  // Splitting gives three parts for each value: the tags before it, and itself as an attribute's or as a text.
  const [was, now] = [element.hvParts ?? element.hvMarkup.split(VALUES), markup.split(VALUES)];
  if (was.length !== now.length) return false;
  const changed = [];
  for (let at = 0; at < now.length; at++) {
    if (now[at] === was[at]) continue;
    if (at % 3 === 0 || was[at] === undefined || now[at] === undefined || DECODED.test(now[at])) return false;
    changed.push(at);
  }
  // The nodes are found anew each time, since a search of the notebook or a translator may have replaced them.
  const nodes = valuesIn(element);
  if (3 * nodes.length + 1 !== now.length) return false;
  for (const at of changed) nodes[Math.floor(at / 3)].nodeValue = now[at];
  Object.assign(element, { hvMarkup: markup, hvParts: now });
  return true;
}

/** The attributes and texts within a node, in the order of its markup. */
function valuesIn(node, found = []) {
  if (node.nodeType === Node.TEXT_NODE) found.push(node);
  else for (let k = 0; k < node.attributes.length; k++) found.push(node.attributes[k]);
  for (let child = node.firstChild; child; child = child.nextSibling) valuesIn(child, found);
  return found;
}
