// The page's half of the viewer. It follows stage.js.
const HINT = "Drag or use the arrow keys to orbit, with Shift to pan. Scroll or press + and − to zoom. Click an animal to inspect it, or press N for the next.";

function layOut(p) {
  const stage = block(
    "stage",
    p.screen,
    block("row", p.play, p.slider, p.clock, p.speed, p.home),
    block("row", ...p.switches.map(({ label }) => label), labelled("colour", p.color)),
    block("hint", HINT),
    p.error,
  );
  return block("ecosim-viewer", stage, block("side", p.counters, p.follow.label, p.details));
}

function render(widget) {
  const { model } = widget, kernel = connect(model), parts = buildStage(model.get("readout"), kernel.act);
  steerWithKeys(parts.screen, kernel.act, (event) => keyAction(event, model.get("readout")));
  return mount(widget, layOut(parts), kernel, parts.picture, {
    readout: sparingly((readout) => {
      showText(parts, readout, "Play");
      if (!kernel.pending()) showControls(parts, readout); // or it would undo what the user just did
    }),
  });
}

export default { render };
