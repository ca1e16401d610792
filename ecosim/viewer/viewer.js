// The page's half of the viewer. It gathers actions while the kernel is drawing, and sends them as one request.
const CLICK_PIXELS = 4; // a longer move is a drag
const LONGEST_TICK = 0.5; // s; a slow kernel plays slower, and does not jump

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function connect(model) {
  const page = Math.random(); // one widget can be on show twice
  let actions = [], waiting = false, open = true, tickedAt = performance.now();
  function flush() {
    if (waiting || !open) return;
    const now = performance.now();
    if (model.get("readout").playing) actions.push(["tick", Math.min((now - tickedAt) / 1000, LONGEST_TICK)]);
    tickedAt = now;
    if (!actions.length) return;
    waiting = true;
    model.send({ page, actions });
    actions = [];
  }
  model.on("msg:custom", ({ served }) => {
    if (served !== page) return;
    waiting = false;
    requestAnimationFrame(flush);
  });
  return {
    act(...action) {
      actions.push(action);
      flush();
    },
    pending: () => actions.length > 0,
    close: () => (open = false),
  };
}

function steerWithMouse(picture, act) {
  let press = null;
  picture.onpointerdown = (event) => {
    picture.setPointerCapture(event.pointerId);
    press = { x: event.clientX, y: event.clientY, dragged: false, pans: event.shiftKey || event.button > 0 };
  };
  picture.onpointermove = (event) => {
    if (!press) return;
    const right = event.clientX - press.x, down = event.clientY - press.y;
    if (!press.dragged && Math.hypot(right, down) < CLICK_PIXELS) return;
    Object.assign(press, { x: event.clientX, y: event.clientY, dragged: true });
    act(press.pans ? "pan" : "turn", right / picture.clientHeight, down / picture.clientHeight);
  };
  picture.onpointerup = (event) => {
    const box = picture.getBoundingClientRect(), share = (part, whole) => Math.min(Math.max(part / whole, 0), 1);
    if (press && !press.dragged && !press.pans)
      act("pick", share(event.clientX - box.left, box.width), share(event.clientY - box.top, box.height));
    press = null;
  };
  picture.onpointercancel = () => (press = null);
  picture.oncontextmenu = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const zoom = (event) => {
    event.preventDefault();
    act("zoom", Math.exp(event.deltaY * (event.deltaMode ? 0.05 : 0.002)));
  };
  picture.addEventListener("wheel", zoom, { passive: false });
}

function checkbox(name, onchange) {
  const box = element("input", { type: "checkbox", onchange: () => onchange(box.checked) });
  return { box, label: element("label", {}, box, name) };
}

function menu(name, options, onchange) {
  const select = element("select", { ariaLabel: name, onchange: () => onchange(select.value) });
  select.append(...options.map(([value, text]) => new Option(text, value)));
  return select;
}

function fill(table, rows) {
  const line = ([name, value, color]) => {
    const dot = color ? [element("i", { style: `background: ${color}` })] : [];
    return element("tr", {}, element("td", {}, ...dot, name), element("td", {}, value));
  };
  table.replaceChildren(...rows.map(line));
}

function build(first, act) {
  const colors = [["", "natural"], ...[...new Set([...first.colors, first.color])].filter(Boolean).map((n) => [n, n])];
  const parts = {
    picture: element("img", { alt: "The simulated world", draggable: false }),
    play: element("button", { className: "play", onclick: () => act("play", parts.play.textContent === "Play") }),
    slider: element("input", { type: "range", step: "any", ariaLabel: "Time" }),
    clock: element("span", { className: "clock" }),
    speed: menu("Speed", first.speeds, (speed) => act("speed", Number(speed))),
    home: element("button", { onclick: () => act("home") }, "Reset view"),
    color: menu("Colour", colors, (column) => act("color", column)),
    follow: checkbox("follow", (on) => act("follow", on)),
    switches: Object.keys(first.switches).map((name) => ({ name, ...checkbox(name, (on) => act("switch", name, on)) })),
    counters: element("table", { className: "counters" }),
    details: element("table", { className: "details" }),
    error: element("div", { className: "error", role: "alert" }),
  };
  parts.slider.oninput = () => act("seek", Number(parts.slider.value));
  steerWithMouse(parts.picture, act);
  return parts;
}

function layOut(p) {
  const row = (...children) => element("div", { className: "row" }, ...children);
  const hint = "Drag to orbit, shift-drag to pan, scroll to zoom, click an animal to inspect it.";
  const stage = element(
    "div",
    { className: "stage" },
    p.picture,
    row(p.play, p.slider, p.clock, p.speed, p.home),
    row(...p.switches.map(({ label }) => label), element("label", {}, "colour", p.color)),
    element("div", { className: "hint" }, hint),
    p.error,
  );
  const side = element("div", { className: "side" }, p.counters, p.follow.label, p.details);
  return element("div", { className: "ecosim-viewer" }, stage, side);
}

function showControls(p, readout) {
  Object.assign(p.slider, { min: readout.first, max: readout.last });
  if (!p.slider.matches(":active")) p.slider.value = readout.time;
  p.speed.value = readout.speed;
  p.color.value = readout.color;
  p.follow.box.checked = readout.following;
  for (const { name, box } of p.switches) box.checked = readout.switches[name];
}

function showText(p, readout) {
  p.play.textContent = readout.playing ? "Pause" : "Play";
  p.clock.textContent = readout.clock;
  p.error.textContent = readout.error;
  p.follow.label.hidden = !readout.details.length;
  fill(p.counters, readout.counters);
  fill(p.details, readout.details);
}

function render({ model, el }) {
  const kernel = connect(model), parts = build(model.get("readout"), kernel.act);
  const showPicture = () => {
    URL.revokeObjectURL(parts.picture.src);
    parts.picture.src = URL.createObjectURL(new Blob([model.get("picture")], { type: "image/jpeg" }));
  };
  const showReadout = () => {
    showText(parts, model.get("readout"));
    if (!kernel.pending()) showControls(parts, model.get("readout")); // or it would undo what the user just did
  };
  model.on("change:picture", showPicture);
  model.on("change:readout", showReadout);
  showPicture();
  showReadout();
  el.append(layOut(parts));
  return () => {
    kernel.close();
    URL.revokeObjectURL(parts.picture.src);
  };
}

export default { render };
