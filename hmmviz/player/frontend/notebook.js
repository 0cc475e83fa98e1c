// What a saved notebook holds of a player: its work in the cell's metadata, and its still in place of the widget.
// The kernel cannot write either without drawing the player anew, so this writes to Jupyter's document for it.

const WIDGET_VIEW = "application/vnd.jupyter.widget-view+json";
// A still takes as long as two edits, so it is drawn when the user has paused for this many ms, or saves.
const STILL_AFTER = 1500;
// A save that came before an edit or its still did is made again, if they arrive within this many ms.
const SAVE_AGAIN_WITHIN = 30000;

class Notebook {
  constructor(model, connection) {
    Object.assign(this, { model, connection, context: model.widget_manager?.context });
    // `still` replaces the one in the output. It is `stale` until the kernel has drawn the latest work.
    Object.assign(this, { holdsWork: false, still: null, stale: false, asked: null, saving: false, owedUntil: 0 });
    Object.assign(this, { players: new Set(), orders: null });
    if (!this.context?.model?.sharedModel?.cells) return;
    lineOf(model).on("msg:custom", (reply) => this.receive(reply));
    model.on("change:_offers", () => this.noteOffers());
    this.noteOffers();
    this.context.saveState.connect((_, state) => this.follow(state));
  }

  get home() {
    return this.model.get("_home");
  }

  get cells() {
    return this.context.model?.sharedModel.cells ?? [];
  }

  /** The outputs that show this player, each with its cell and its index there. */
  get outputs() {
    return this.cells
      .flatMap((cell) => (cell.getOutputs?.() ?? []).map((output, index) => ({ cell, index, output })))
      .filter(({ output }) => this.home.widget && output.data?.[WIDGET_VIEW]?.model_id === this.home.widget);
  }

  receive(reply) {
    if (reply.kept) {
      this.orders = reply.kept; // They repeat any earlier ones. A save carries them out at once.
      setTimeout(() => this.write(), AFTER_FRAME);
      this.outdate(reply.kept.standIn);
    } else if (reply.id === this.asked) {
      Object.assign(this, { still: reply.still ?? this.still, stale: false });
    }
    this.saveAgain();
  }

  get editing() {
    return [...this.players].some((player) => player.kernel.acting);
  }

  noteOffers() {
    if (!this.model.get("_offers").length) return;
    this.holdsWork = true;
    this.outdate(this.still);
  }

  /** Carry out the kernel's orders. Records of other players, and of earlier runs, are left as they are. */
  write() {
    if (!this.orders) return;
    const { drop, own } = this.orders;
    this.orders = null;
    const cell = this.cells.find((each) => each.id === this.home.cell) ?? this.outputs[0]?.cell;
    if (!cell) return;
    const { work, ...rest } = cell.getMetadata("hmmviz") ?? {};
    const stays = (record) => !drop.includes(record?.id) && !String(record?.id).startsWith(this.home.player);
    const records = [...(Array.isArray(work) ? work : []).filter(stays), ...own];
    if (records.length) rest.work = records;
    if (Object.keys(rest).length) cell.setMetadata("hmmviz", rest);
    else cell.deleteMetadata("hmmviz");
    this.holdsWork = own.length + this.model.get("_offers").length > 0;
  }

  outdate(standIn) {
    Object.assign(this, { still: standIn, stale: true, asked: null });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.askForStill(), STILL_AFTER);
  }

  askForStill() {
    if (!this.stale || this.asked || this.connection.trouble || !this.outputs.length) return;
    this.model.send({ kind: "still", id: (this.asked = Math.random()) });
  }

  follow(state) {
    this.saving = state === "started";
    if (state === "completed") {
      // The file lacks an edit that waits for a busy kernel, so Jupyter must still ask before closing it.
      if (this.editing) this.context.model.dirty = true;
      return this.saveAgain();
    }
    const early = this.saving && (this.stale || this.editing) && this.outputs.length > 0;
    this.owedUntil = early ? performance.now() + SAVE_AGAIN_WITHIN : 0;
    if (!this.saving) return;
    this.write();
    this.saveAgain();
    // A saved widget would reopen as "model not found". So for the instant in which Jupyter reads the document,
    // it holds the still alone. A silent change does not reach the screen.
    const put = (cell, index, output) => cell.updateOutputs(index, index + 1, [output], "silent-change");
    for (const { cell, index, output } of this.outputs) {
      const { [WIDGET_VIEW]: _, ...shown } = output.data;
      if (!("image/png" in shown)) continue;
      put(cell, index, { ...output, data: this.still ?? shown });
      setTimeout(() => cell.getOutputs()[index]?.output_type === output.output_type && put(cell, index, output));
    }
  }

  /** Take the next step towards completing an early save, once the other listeners have had their turn. */
  saveAgain() {
    setTimeout(() => {
      if (performance.now() > this.owedUntil || this.editing || this.context.isDisposed) return;
      if (this.stale) return this.askForStill();
      if (!this.saving) this.context.save();
    });
  }
}
