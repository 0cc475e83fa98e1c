// The player as an anywidget: one connection and one link to the notebook, and a player for each view.

/** anywidget drops all of a model's messages, for good, if the page was too busy to start it within 2 s.
    The model has started once a view is drawn, so its messages can then go straight to ipywidgets. */
async function keepListening(model) {
  const own = await model.widget_manager?.get_model?.(model.get("_id"));
  if (!own) return;
  const ipywidgets = Object.getPrototypeOf(Object.getPrototypeOf(own));
  own.comm?.on_msg(ipywidgets._handle_comm_msg.bind(own));
  if (!model.get("_home").widget) model.send({ kind: "sync", id: Math.random() }); // That update was dropped.
}

/** What a `Kernel` needs of a model. The reply to an action is a trait, and is heard once the state that came
    with it is on show. */
function lineOf(model) {
  return {
    send: (request) => model.send(request),
    on(_event, hear) {
      model.on("msg:custom", hear);
      model.on("change:_reply", () => Promise.resolve(model.get("_reply")).then(hear));
    },
  };
}

function widget() {
  let connection, notebook;
  const decoder = new TextDecoder();
  return {
    initialize({ model }) {
      connection = new Connection(model);
      notebook = new Notebook(model, connection);
    },

    render({ model, el }) {
      keepListening(model);
      let [data, font] = ["", null];
      const loadFont = () => {
        if (data !== model.get("_font")) font = useFont((data = model.get("_font")), font);
      };
      loadFont();
      const state = () => JSON.parse(decoder.decode(model.get("_state")));
      const player = new Player(el, state(), (each) => new Kernel(lineOf(model), each));
      notebook.players.add(player);
      const offer = () => showOffers(player, model.get("_offers"), state());
      const report = () => {
        const { trouble } = connection;
        const { words } = player.state;
        const promise = notebook.holdsWork && trouble !== "offline" ? ` ${words.offered_back}` : "";
        player.halt(trouble && words[trouble] + promise);
      };
      const follow = (name, show) =>
        model.on(`change:${name}`, () => {
          loadFont(); // first, since Chromium keeps drawing boxes for words laid out before their font came
          show();
        });
      follow("_font", () => {});
      follow("_state", () => player.load(state()));
      follow("_offers", offer);
      connection.addEventListener("change", report);
      offer();
      if (connection.trouble) report();
      return () => {
        connection.removeEventListener("change", report);
        notebook.players.delete(player);
        player.close();
        useFont("", font);
      };
    },
  };
}
