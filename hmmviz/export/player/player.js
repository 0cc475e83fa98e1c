// The player: it shows frames that Python has drawn, and handles keys and clicks.

const ICONS = {
  first: "M3 3h2v10H3zM13 3v10L5.5 8z",
  previous: "M12 3v10L4 8z",
  next: "M4 3v10l8-5z",
  last: "M11 3h2v10h-2zM3 3v10l7.5-5z",
};

class Player {
  /** `model` is the widget's model. Without one, `state.frames` must hold every frame on offer. */
  constructor(host, state, model = null) {
    Object.assign(this, { frames: new Map(), live: Boolean(model), visible: false, playing: null, panel: null });
    this.kernel = model && new Kernel(model, this);
    host.append(this.build());
    this.load(state);
    this.watchers = [
      new ResizeObserver(() => this.fit(true)),
      new IntersectionObserver((changes) => {
        this.visible = changes.at(-1).isIntersecting;
        this.kernel?.pump();
      }),
    ];
    this.watchers.forEach((watcher) => watcher.observe(this.root));
  }

  build() {
    const parts = (this.parts = {});
    const part = (name, tag, attributes, ...children) =>
      (parts[name] = h(tag, { class: `hv-${name}`, ...attributes }, ...children));
    const mover = (name, move) => {
      const element = part(name, "button", { type: "button", onclick: move });
      element.innerHTML = `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;
      return element;
    };
    const opener = (name) => this.live && part(name, "button", { type: "button", onclick: () => this.open(name) });
    this.root = h(
      "div",
      { class: "hmmviz-player", tabindex: 0, role: "group", "data-lm-suppress-shortcuts": "true" },
      h("div", { class: "hv-bar" }, part("title", "div"), part("header", "div")),
      part("toolbar", "div", {}, part("tools", "div"), opener("relabel")),
      h("div", { class: "hv-stage" }, part("picture", "div", { onclick: (event) => this.click(event) }), part("tables", "div")),
      h(
        "div",
        { class: "hv-lower" },
        part("status", "div", { role: "status" }, part("sentence", "div"), part("formulas", "div"), part("note", "div")),
        part("explanation", "div"),
      ),
      h(
        "div",
        { class: "hv-bar hv-transport" },
        mover("first", () => this.seek(0)),
        mover("previous", () => this.seek(this.position - 1)),
        part("play", "button", { type: "button", onclick: () => (this.playing ? this.pause() : this.play()) }),
        mover("next", () => this.seek(this.position + 1)),
        mover("last", () => this.seek(Infinity)),
        part("slider", "input", { type: "range", min: 0, oninput: () => this.seek(parts.slider.valueAsNumber) }),
        part("counter", "span"),
        part("footer", "div"),
        opener("save"),
        part("present", "button", { type: "button", onclick: () => this.present() }),
      ),
      part("popup", "div", { hidden: "" }),
      part("notice", "div", { role: "alert", hidden: "", onclick: () => this.say("") }),
    );
    this.root.addEventListener("keydown", (event) => this.key(event));
    // JupyterLab moves the focus to the cell on a click, which would hand it the arrow keys.
    this.root.addEventListener("mousedown", (event) => {
      event.stopPropagation();
      if (!event.target.closest(".hv-popup, .hv-save, .hv-relabel")) this.open(null);
    });
    this.screen = h("div", { class: "hmmviz-screen" }, h("div", { class: "hv-sizer" }, this.root));
    this.screen.addEventListener("fullscreenchange", () => this.label());
    this.screen.addEventListener("click", (event) => this.root.contains(event.target) || this.refocus());
    return this.screen;
  }

  /** Take a new state: after an edit or a switch, or a step set from Python. */
  load(state) {
    const focused = this.root.contains(document.activeElement);
    if (state.version !== this.state?.version) this.frames.clear();
    for (const frame of state.frames) this.frames.set(frame.step, frame);
    // Steps taken while the kernel worked on an edit are kept.
    const moved = this.kernel?.waiting?.done && state.step === this.kernel.told && this.step < state.count;
    Object.assign(this, { state, step: moved ? this.step : state.step, shown: null });
    this.offered = this.live ? null : state.frames.map((frame) => frame.step);
    this.label();
    this.paint();
    if (this.panel === "relabel") this.fillPanel();
    if (focused) this.refocus();
    this.kernel?.pump();
  }

  label() {
    const { parts, state: { words, title, language, labels } } = this;
    this.root.lang = language;
    this.root.setAttribute("aria-label", title);
    parts.title.textContent = title;
    for (const name of ["first", "previous", "next", "last", "slider"]) named(parts[name], words[name]);
    parts.play.textContent = this.playing ? words.pause : words.play;
    parts.present.textContent = document.fullscreenElement === this.screen ? words.leave : words.present;
    parts.slider.max = this.length - 1;
    if (!this.live) return;
    parts.save.textContent = words.save;
    parts.relabel.textContent = words.relabel;
    parts.relabel.hidden = !labels.length;
  }

  get length() {
    return this.offered?.length ?? this.state.count;
  }

  get position() {
    return this.offered ? this.offered.indexOf(this.step) : this.step;
  }

  offers(step) {
    return this.live || this.frames.has(step);
  }

  seek(position) {
    const within = Math.max(0, Math.min(this.length - 1, position));
    this.go(this.offered?.[within] ?? within);
  }

  go(step, playing = false) {
    if (!playing) this.pause();
    this.step = step;
    this.say("");
    this.paint();
    this.kernel?.pump();
  }

  /** Show the wanted step if its frame is here. The last frame stays until then. */
  paint() {
    const { parts } = this;
    const frame = this.frames.get(this.step);
    parts.slider.value = this.position;
    if (!frame || frame === this.shown) return;
    const focused = this.root.contains(document.activeElement);
    const fresh = !this.shown;
    this.shown = frame;
    parts.picture.innerHTML = frame.svg;
    parts.picture.firstChild.setAttribute("aria-label", frame.sentence);
    for (const spot of parts.picture.querySelectorAll(".hv-hotspot")) {
      if (!(spot.dataset.action ? this.live : this.offers(Number(spot.dataset.step)))) spot.remove();
    }
    parts.sentence.textContent = frame.sentence;
    parts.formulas.innerHTML = frame.formulas.map((line) => `<div>${line}</div>`).join("");
    parts.note.textContent = frame.note;
    parts.counter.textContent = frame.counter;
    parts.slider.setAttribute("aria-valuetext", frame.counter);
    showTables(parts.tables, frame.tables, this);
    const { before = [], after = [] } = this.state.controls ?? {};
    const controls = [...before, ...frame.controls, ...after].filter((c) => c.kind !== "jump" || this.offers(c.value));
    for (const place of ["header", "tools", "explanation", "footer"]) {
      showControls(parts[place], controls.filter((control) => control.place === place), this);
    }
    this.root.dataset.step = frame.step;
    this.fit(fresh);
    if (focused) this.refocus();
  }

  fit(everything) {
    const { status, title, tools } = this.parts;
    shrinkToFit(status);
    if (everything) shrinkToFit(title, tools, ...this.root.querySelectorAll("th div"));
  }

  refocus() {
    const active = document.activeElement;
    if (!this.root.contains(active) || active.disabled) this.root.focus({ preventScroll: true });
  }

  play() {
    if (this.position === this.length - 1) this.seek(0);
    const pace = Math.max(150, Math.min(1000, 30000 / this.length));
    this.playing = setInterval(() => {
      if (this.shown?.step !== this.step) return;
      const next = this.position + 1;
      if (next < this.length) this.go(this.offered?.[next] ?? next, true);
      else this.pause();
    }, pace);
    this.label();
  }

  pause() {
    if (!this.playing) return;
    clearInterval(this.playing);
    this.playing = null;
    this.step = this.shown?.step ?? this.step;
    this.label();
    this.paint();
  }

  present() {
    if (document.fullscreenElement === this.screen) document.exitFullscreen();
    else this.screen.requestFullscreen();
    this.root.focus({ preventScroll: true });
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation();
    if (event.key === "Escape") {
      this.open(null);
      this.say("");
    }
    const busy = event.target.matches("input, select, audio") && event.target !== this.parts.slider;
    const moves = { PageDown: 1, PageUp: -1 };
    if (!busy) Object.assign(moves, { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, Home: -Infinity, End: Infinity });
    if (event.key in moves) this.seek(this.position + moves[event.key]);
    else if (event.key === " " && event.target === this.root) this.parts.play.click();
    else return;
    event.preventDefault();
  }

  click(event) {
    const spot = event.target.closest(".hv-hotspot");
    if (!spot) return;
    if (!spot.dataset.action) return this.go(Number(spot.dataset.step));
    const [name, value] = JSON.parse(spot.dataset.action);
    const box = spot.getBoundingClientRect();
    const point = [(event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height];
    this.act(name, spot.classList.contains("hv-pick") ? point : value);
  }

  act(name, value, { gesture = null, origin = null } = {}) {
    this.pause();
    this.kernel.ask({ kind: "act", name, value, gesture }, (reply) => {
      if (reply.error) origin?.setAttribute("aria-invalid", "true");
      if (reply.error && !origin) {
        this.shown = null; // puts a menu back to the choice that still holds
        this.paint();
      }
      this.say(reply.error ?? reply.notice ?? "", Boolean(reply.error));
    });
  }

  save(suffix, first, last) {
    this.open(null);
    this.say(this.state.words.saving);
    this.kernel.ask({ kind: "save", suffix, first, last }, (reply, buffers) => {
      this.say(reply.error ?? "", true);
      if (!reply.error) download(reply.name, buffers[0]);
    });
  }

  /** The wanted frame could not be drawn: stay on the one on show. */
  giveUp(reason) {
    this.go(this.shown?.step ?? this.state.step);
    this.say(reason, true);
  }

  say(text, wrong = false) {
    const { notice } = this.parts;
    notice.textContent = text;
    notice.hidden = !text;
    notice.classList.toggle("hv-wrong", wrong);
  }

  open(panel) {
    this.panel = panel === this.panel ? null : panel;
    this.parts.popup.hidden = !this.panel;
    this.parts.popup.dataset.panel = this.panel;
    if (this.panel) this.fillPanel();
  }

  fillPanel() {
    const { state } = this;
    const content = this.panel === "save" ? savePanel(state, this) : labelsPanel(state.labels, state.words, this);
    this.parts.popup.replaceChildren(...content);
  }

  close() {
    this.pause();
    this.visible = false;
    this.watchers.forEach((watcher) => watcher.disconnect());
  }
}

/** Show a widget's player. */
function render({ model, el }) {
  let [data, font] = ["", null];
  const loadFont = () => {
    if (data !== model.get("_font")) font = useFont((data = model.get("_font")), font);
  };
  loadFont();
  const player = new Player(el, model.get("_state"), model);
  model.on("change:_font", loadFont);
  model.on("change:_state", () => {
    loadFont(); // first, since Chromium keeps drawing boxes for words laid out before their font came
    player.load(model.get("_state"));
  });
  return () => {
    player.close();
    useFont("", font);
  };
}
