// The page's half of the laboratory. It follows stage.js, panels.js and form.js.
const HINT =
  "Drag or use the arrow keys to orbit, with Shift to pan; scroll or press + and − to zoom. " +
  "Enter clicks the middle, N follows the next animal, Delete removes it, Space pauses, and a full stop takes a step.";
const PENDING = "The set-up has changed. Restart to run it.";
const ANTIALIASING = [["none", "off"], ["fxaa", "FXAA"], ["smaa", "SMAA"], ["taa", "TAA"]];

function buildLab(model, act) {
  const parts = {
    ...buildStage(model.get("readout"), act),
    preset: menu("Preset", (name) => act("preset", name)),
    seed: fieldControl({ key: "seed", help: "The same set-up and seed give the same run." }, "Seed", act),
    description: block("hint"),
    step: button("Step", () => act("step")),
    restart: button("Restart", () => act("restart")),
    keep: button("Keep run", () => act("keep")),
    bee: button("Be a bee", () => {
      act("bee", !model.get("readout").cockpit);
      parts.screen.focus();
    }),
    cockpit: buildCockpit(),
    hint: block("hint"),
    forget: button("Forget", () => act("forget")),
    keptText: element("span"),
    tool: menu("A click will", (tool) => act("tool", tool)),
    antialias: menu("Anti-aliasing", (method) => act("antialias", method)),
    occlusion: element("input", { type: "range", min: 0, max: 100, step: 5, ariaLabel: "Ambient occlusion" }),
    percent: element("span", { className: "percent" }),
    pending: element("span", { className: "note", role: "status" }),
    notes: element("div", { className: "note", role: "status" }),
    setup: buildTables("setup", act),
    genes: buildTables("genes", act),
    plots: [0, 1].map((index) => buildPlot(index, act)),
    events: buildEvents(act),
    copier: buildCopier(model, act),
    frameRate: frameRate(),
  };
  parts.occlusion.oninput = () => act("occlusion", Number(parts.occlusion.value));
  parts.screen.append(parts.cockpit.root);
  parts.kept = block("kept-run", parts.keptText, parts.forget);
  parts.geneSection = section("Gene sets", false, parts.genes.root);
  return parts;
}

function layOut(p) {
  const graphics = [
    block("row", labelled("anti-aliasing", p.antialias), labelled("ambient occlusion", p.occlusion), p.percent, labelled("colour", p.color)),
    block("row", ...p.switches.map(({ label }) => label)),
  ];
  const stage = block(
    "stage",
    block("row", labelled("Preset", p.preset), labelled("Seed", p.seed), p.play, p.step, p.restart, p.keep, p.bee, p.pending),
    p.screen,
    block("row", p.slider, p.clock, p.speed, labelled("A click will", p.tool), p.home),
    p.hint,
    p.error,
    p.notes,
    section("Set-up", true, p.description, p.setup.root),
    p.geneSection,
    section("Graphics", false, ...graphics),
    p.copier,
  );
  const side = block("side", p.counters, ...p.plots.map(({ root }) => root), p.kept, p.events.root, p.follow.label, p.details);
  return block("ecosim-viewer ecosim-lab", stage, side);
}

function showForm(p, form) {
  p.preset.show(form.presets.map((name) => [name, name]), form.preset);
  showField(p.seed, form.seed);
  setText(p.description, form.description);
  setText(p.pending, form.pending ? PENDING : "");
  p.setup.show(form);
  p.genes.show(form);
  p.geneSection.hidden = !form.genes.length;
}

function showLabControls(p, readout) {
  showControls(p, readout);
  p.tool.show(readout.tools.map((tool) => [tool, tool]), readout.tool);
  p.antialias.show(ANTIALIASING, readout.antialias);
  p.occlusion.value = readout.occlusion;
  p.picture.style.cursor = readout.tool === "inspect" ? "" : "crosshair";
}

function showLabText(p, readout) {
  const counters = [...readout.counters, ["time", readout.clock], ["frames a second", p.frameRate.text()]];
  showText(p, { ...readout, counters }, "Start");
  setText(p.percent, readout.occlusion ? `${readout.occlusion} %` : "off");
  setText(p.hint, readout.cockpit ? BEE_HINT : HINT);
  setText(p.bee, readout.cockpit ? "Let the bee go" : "Be a bee");
  p.bee.hidden = !readout.has_bees;
  setText(p.notes, readout.notes);
  for (const plot of p.plots) plot.showTime(readout);
}

function showPanels(p, panels, readout) {
  p.plots.forEach((plot, index) => plot.show(panels.charts[index], panels.titles));
  for (const plot of p.plots) plot.showTime(readout);
  p.events.show(panels, readout.playing);
  p.kept.hidden = !panels.kept;
  setText(p.keptText, panels.kept);
}

function labAction(event, readout) {
  if (event.key === ".") return ["step"];
  if (readout.cockpit) return event.key === " " ? keyAction(event, readout) : beeAction(event);
  if (readout.has_bees && event.key.toLowerCase() === "b") return ["bee", true];
  return ["Delete", "Backspace"].includes(event.key) ? ["delete"] : keyAction(event, readout);
}

function render(widget) {
  const { model } = widget, kernel = connect(model), parts = buildLab(model, kernel.act), root = layOut(parts);
  steerWithKeys(parts.screen, kernel.act, (event) => labAction(event, model.get("readout")));
  letGoOfKeys(parts.screen, kernel.act, () => model.get("readout").cockpit);
  noteTyping(root);
  model.on("change:_served", () => model.get("readout").error && showForm(parts, model.get("form")));
  const showRest = sparingly((readout) => {
    showLabText(parts, readout);
    if (!kernel.pending()) showLabControls(parts, readout); // or it would undo what the user just did
  });
  return mount(widget, root, kernel, parts.picture, {
    plants: parts.cockpit.showPlants,
    form(form) {
      showForm(parts, form);
      showRefusal(root, form.refusal);
    },
    panels: (panels) => showPanels(parts, panels, model.get("readout")),
    readout(readout) {
      parts.frameRate.count(readout.playing);
      parts.screen.classList.toggle("flying", Boolean(readout.cockpit));
      parts.cockpit.show(readout.cockpit);
      showRest(readout);
    },
  });
}

export default { render };
