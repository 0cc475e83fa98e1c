// The player as an anywidget: one connection and one link to the notebook, and a player for each view.

function widget() {
  let connection, notebook;
  return {
    initialize({ model }) {
      connection = new Connection(model);
      notebook = new Notebook(model, connection);
    },

    render({ model, el }) {
      let [data, font] = ["", null];
      const loadFont = () => {
        if (data !== model.get("_font")) font = useFont((data = model.get("_font")), font);
      };
      loadFont();
      const player = new Player(el, model.get("_state"), (each) => new Kernel(model, each));
      notebook.players.add(player);
      const offer = () => showOffers(player, model.get("_offers"), model.get("_state"));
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
      follow("_state", () => player.load(model.get("_state")));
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
