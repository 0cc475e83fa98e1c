// The player: it shows frames that Python has drawn.

const ICONS = {
  first: "M3 3h2v10H3zM13 3v10L5.5 8z",
  previous: "M12 3v10L4 8z",
  next: "M4 3v10l8-5z",
  last: "M11 3h2v10h-2zM3 3v10l7.5-5z",
};

const SETTINGS = ["language", "notation"];

class Player {
  /** `connect` makes the player's line to the kernel. Without one, `state.frames` must hold every frame on offer. */
  constructor(host, state, connect = null) {
    Object.assign(this, { frames: new Map(), live: Boolean(connect), visible: false, playing: null, panel: null });
    Object.assign(this, { kernel: connect?.(this), halted: false, halfTyped: new Map(), room: new Room(this) });
    host.append(this.build());
    this.room.measure();
    this.load(state);
    // Resizing changes the player's height, which an observer may not do before the next frame.
    this.onResize = () => requestAnimationFrame(() => this.resize());
    addEventListener("resize", this.onResize);
    this.watchers = [
      new ResizeObserver(this.onResize),
      new IntersectionObserver((changes) => {
        this.visible = changes.at(-1).isIntersecting;
        this.kernel?.pump();
      }),
    ];
    this.watchers.forEach((watcher) => watcher.observe(this.screen));
  }

  build() {
    const parts = (this.parts = {});
    const part = (name, tag, attributes, ...children) =>
      (parts[name] = h(tag, { class: `hv-${name}`, ...attributes }, ...children));
    const mover = (name, move) => icon(part(name, "button", { type: "button", onclick: move }), ICONS[name]);
    const opener = (name) => this.live && part(name, "button", { type: "button", onclick: () => this.open(name) });
    this.root = h(
      "div",
      { class: "hmmviz-player", tabindex: 0, role: "group" },
      this.live && part("offer", "div"),
      h("div", { class: "hv-bar" }, part("title", "div"), part("header", "div")),
      part("toolbar", "div", {}, part("tools", "div"), opener("relabel"), part("settings", "div")),
      this.live && part("trouble", "div", { role: "alert", hidden: "" }),
      part(
        "stage",
        "div",
        {},
        part("view", "div", {}, part("sheet", "div", {}, part("picture", "div", { onclick: (event) => this.click(event) }), part("handles", "div"), part("zooms", "div"))),
        part("spoken", "div"),
        part("tables", "div"),
      ),
      h(
        "div",
        { class: "hv-controls" },
        h(
          "div",
          { class: "hv-transport" },
          mover("first", () => this.seek(0)),
          mover("previous", () => this.seek(this.position - 1)),
          part("play", "button", { type: "button", onclick: () => (this.playing ? this.pause() : this.play()) }),
          mover("next", () => this.seek(this.position + 1)),
          mover("last", () => this.seek(Infinity)),
          part("slider", "input", { type: "range", min: 0, oninput: () => this.seek(parts.slider.valueAsNumber) }),
          part("counter", "span"),
        ),
        h(
          "div",
          { class: "hv-extras" },
          part("footer", "div"),
          this.live && part("drawer", "button", { type: "button", onclick: () => this.toggleTools() }),
          opener("save"),
          part("present", "button", { type: "button", onclick: () => this.stage.toggle() }),
        ),
      ),
      part(
        "lower",
        "div",
        {},
        part(
          "status",
          "div",
          { role: "status" },
          part("notice", "div", { role: "alert", hidden: "", onclick: () => this.say("") }),
          ...["sentence", "formulas", "note"].map((name) => part(name, "div")),
        ),
        part("explanation", "div"),
      ),
      part("popup", "div", { hidden: "" }),
    );
    for (const each of [parts.view, parts.lower]) onSwipe(each, (by) => this.seek(this.position + by));
    this.root.addEventListener("keydown", (event) => handleKey(event, this));
    guardClicks(this.root);
    // JupyterLab moves the focus to the cell on a click, which would hand it the arrow keys.
    this.root.addEventListener("mousedown", (event) => {
      event.stopPropagation();
      // A narrow player's panel is part of the page, which would move under the finger if it closed.
      if (!this.room.narrow && !event.target.closest(".hv-popup, .hv-save, .hv-relabel")) this.open(null);
    });
    this.screen = h("div", { class: "hmmviz-screen" }, this.root);
    this.stage = new Stage(this.screen, () => {
      this.label();
      this.toggleTools(false);
      this.resize();
      this.root.focus({ preventScroll: true });
    });
    this.screen.addEventListener("click", (event) => this.root.contains(event.target) || this.refocus());
    return this.screen;
  }

  /** Take a new state: after an edit or a switch, or a step set from Python. */
  load(state) {
    const focused = this.root.contains(document.activeElement);
    if (state.version !== this.state?.version) this.frames.clear();
    // Python leaves an enlarged panel when another view takes the place of its own.
    if (state.version !== this.state?.version && state.frames[0].enlarged === null) this.room.panel = null;
    this.hold(state.frames);
    // Steps taken while the kernel worked on an edit are kept.
    const moved = this.kernel?.waiting?.done && state.step === this.kernel.told && this.step < state.count;
    Object.assign(this, { state, step: moved ? this.step : state.step, shown: null });
    this.offered = this.live ? null : state.frames.map((frame) => frame.step);
    this.label();
    this.relax();
    this.paint();
    if (!this.shown) this.show(state.frames[0]); // It was drawn for another room, and serves until the right one comes.
    if (this.panel === "relabel") state.labels.length ? this.fillPanel() : this.open(null);
    if (focused) this.refocus();
    this.kernel?.pump();
  }

  /** Keep the frames that suit the room. A stored frame holds what differs in each other room. */
  hold(frames) {
    const { name, layout } = this.room;
    for (const frame of frames) {
      if (frame.others) this.frames.set(frame.step, { ...frame, ...(frame.others[name] ?? frame.others[layout]) });
      else if (frame.room === name) this.frames.set(frame.step, frame);
    }
  }

  resize() {
    const before = this.room.name;
    if (this.room.measure()) this.redraw(before);
  }

  /** Fill the picture's room with one panel, or with all of them again if it is null. */
  enlarge(panel) {
    if (this.halted) return;
    const before = this.room.name;
    this.room.panel = panel;
    this.redraw(before);
  }

  redraw(earlierRoom) {
    if (earlierRoom !== this.room.name && !this.halted) {
      this.frames.clear();
      this.hold(this.state.frames);
    }
    this.relax();
    this.show(this.frames.get(this.step) ?? this.shown);
    this.kernel?.pump();
  }

  toggleTools(open = !this.root.classList.contains("hv-tools-open")) {
    this.root.classList.toggle("hv-tools-open", open);
    this.parts.drawer?.setAttribute("aria-expanded", open);
  }

  label() {
    const { parts, state: { words, title, language, labels } } = this;
    change(this.root.dataset, "forms", this.state.forms);
    change(this.root, "lang", language);
    this.root.setAttribute("aria-label", title);
    write(parts.title, title);
    for (const name of ["first", "previous", "next", "last", "slider"]) named(parts[name], words[name]);
    write(parts.play, this.playing ? words.pause : words.play);
    write(parts.present, this.stage.presenting ? words.leave : words.present);
    change(parts.slider, "max", String(this.length - 1));
    if (!this.live) return;
    write(parts.save, words.save);
    write(parts.drawer, words.tools);
    write(parts.relabel, words.relabel);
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
    if (this.halted && !this.frames.has(step)) return (this.pause(), this.paint());
    if (!playing) this.pause();
    this.step = step;
    this.say("");
    this.paint();
    this.kernel?.pump();
  }

  /** Show the wanted step if its frame is here. The last frame stays until then. */
  paint() {
    const frame = this.frames.get(this.step);
    change(this.parts.slider, "value", String(this.position));
    if (frame && frame !== this.shown) this.show(frame);
  }

  show(frame) {
    const { parts } = this;
    const focused = this.root.contains(document.activeElement);
    this.shown = frame;
    showPicture(this, frame);
    write(parts.sentence, frame.sentence);
    showMarkup(parts.formulas, frame.formulas.map((line) => `<div>${line}</div>`));
    write(parts.note, frame.note);
    write(parts.counter, frame.counter);
    parts.slider.setAttribute("aria-valuetext", frame.counter);
    showTables(parts.tables, frame.tables, this);
    const { before = [], after = [] } = this.state.controls ?? {};
    const controls = [...before, ...frame.controls, ...after].filter((c) => c.kind !== "jump" || this.offers(c.value));
    // Where room is short, what is seldom changed goes with the tools.
    const short = this.room.narrow || this.stage.presenting;
    const placeOf = ({ name, place }) => (short && SETTINGS.includes(name) ? "settings" : place);
    for (const place of ["header", "tools", "settings", "explanation", "footer"]) {
      showControls(parts[place], controls.filter((control) => placeOf(control) === place), this);
    }
    this.root.dataset.step = frame.step;
    this.root.dataset.room = frame.room;
    if (this.halted) this.lock(true);
    this.fit();
    if (focused) this.refocus();
  }

  /** Fit the explanation. A part that has grown stays so, or the page below would jump from step to step. */
  fit() {
    const { status, formulas, tables, stage, lower, view } = this.parts;
    for (const [part, height] of this.tallest) part.style.minHeight = `${height}px`;
    if (this.room.full) lower.style.maxHeight = "var(--left-over)";
    shrinkToFit(status, formulas);
    lower.style.maxHeight = "";
    revealLit(tables);
    if (this.room.full) return;
    this.tallest = [lower, this.room.narrow ? view : stage].map((part) => [part, part.getBoundingClientRect().height]);
  }

  relax() {
    this.tallest = [];
    for (const name of ["stage", "lower", "view"]) this.parts[name].style.minHeight = "";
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

  click(event) {
    const spot = hotspotOf(event);
    if (!spot) return;
    if (!spot.dataset.action) return this.go(Number(spot.dataset.step));
    const [name, value] = JSON.parse(spot.dataset.action);
    const box = spot.getBoundingClientRect();
    const point = [(event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height];
    this.act(name, spot.classList.contains("hv-pick") ? point : value);
  }

  /** Use a control, and promise the kernel's reply. The kernel is told which version the user was looking at. */
  async act(name, value, { gesture = null } = {}) {
    if (this.halted) return {};
    this.pause();
    const reply = await this.kernel.ask({ kind: "act", name, value, gesture, seen: this.state.version });
    if (reply.error) this.root.querySelectorAll("select").forEach((menu) => menu.hvRevert?.());
    this.say(reply.error ?? reply.notice ?? "", Boolean(reply.error));
    // The button is at the foot of a narrow player, and the exercise at its head.
    if (name === "practise" && this.room.narrow) this.root.scrollIntoView({ block: "start" });
    return reply;
  }

  async save(suffix, first, last) {
    this.open(null);
    this.say(this.state.words.saving);
    const { error, name, buffers } = await this.kernel.ask({ kind: "save", suffix, first, last });
    this.say(error ?? "", true);
    if (name) download(name, buffers[0]);
  }

  /** Say why the kernel cannot answer, and take no edit. With no `reason`, go on. */
  halt(reason) {
    const { trouble } = this.parts;
    this.halted = Boolean(reason);
    this.root.classList.toggle("hv-halted", this.halted);
    Object.assign(trouble, { textContent: reason, hidden: !reason });
    this.kernel.abandon();
    this.open(null);
    this.lock(this.halted);
    this.root.querySelectorAll("input").forEach((input) => input.hvRevert?.());
    this.show(this.shown);
    this.go(this.shown.step);
    if (!reason) this.kernel.ask({ kind: "sync" });
  }

  lock(locked) {
    const parts = ".hv-offer, .hv-header, .hv-toolbar, .hv-tables, .hv-explanation, .hv-footer";
    for (const control of this.root.querySelectorAll(`:is(${parts}) :is(button, select, input), .hv-save`)) {
      control.disabled = locked;
    }
  }

  /** The wanted frame could not be drawn: stay on the one on show. */
  giveUp(reason) {
    this.room.panel = this.shown.enlarged;
    this.frames.set(this.shown.step, this.shown); // It may be of another room, and must not be asked for again.
    this.go(this.shown.step);
    this.say(reason, true);
  }

  say(text, wrong = false) {
    const { notice } = this.parts;
    if (!text && notice.hidden) return;
    notice.textContent = text;
    notice.hidden = !text;
    notice.classList.toggle("hv-wrong", wrong);
    this.fit();
    if (text && this.room.narrow) notice.scrollIntoView({ block: "nearest" });
  }

  open(panel) {
    this.panel = panel === this.panel ? null : panel;
    this.parts.popup.hidden = !this.panel;
    this.parts.popup.dataset.panel = this.panel;
    for (const name of ["save", "relabel"]) this.parts[name]?.setAttribute("aria-expanded", this.panel === name);
    if (!this.panel) return;
    this.fillPanel();
    if (this.room.narrow) this.parts.popup.scrollIntoView({ block: "nearest" });
  }

  fillPanel() {
    const { state, parts: { popup } } = this;
    if (this.panel === "save") popup.replaceChildren(...savePanel(state, this));
    else showLabels(popup, state.labels, this);
  }

  close() {
    this.pause();
    this.visible = false;
    this.kernel?.flush();
    removeEventListener("resize", this.onResize);
    this.watchers.forEach((watcher) => watcher.disconnect());
  }
}
