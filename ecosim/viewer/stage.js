// The page's half of a stage: the picture, and the controls that the viewer and the laboratory share.
const CLICK_PIXELS = 4; // a longer move is a drag
const LONGEST_TICK = 0.5; // s; a slow kernel plays slower, and does not jump
const SETTLING = 200; // ms without a move, after which a coarse picture is drawn again in full
const MOVES = ["turn", "zoom", "pan", "seek"]; // actions that come in streams
const TEXT_PERIOD = 250; // ms between two updates of the text while it plays; each lays the page out anew
const QUICK = 150; // ms; a kernel that answers sooner is asked for the next picture before it has sent the last
const AHEAD = 20; // ms after a request at which that next one follows
const KEY_MOVE = 0.04; // picture heights

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const block = (className, ...children) => element("div", { className }, ...children);
const labelled = (text, control) => element("label", {}, text, control);
const button = (text, onclick) => element("button", { type: "button", onclick }, text);

// Calls `show` only with a value that differs from the last, which spares the page most of its work.
function onChange(show) {
  let last;
  return (value) => {
    const text = JSON.stringify(value);
    if (text !== last) show(value);
    last = text;
  };
}

// Calls `show` with every readout of a paused stage, and with some of a playing one.
function sparingly(show) {
  let due = 0;
  return (readout) => {
    if (readout.playing && performance.now() < due) return;
    due = readout.playing ? performance.now() + TEXT_PERIOD : 0;
    show(readout);
  };
}

// Gathers actions while the kernel is drawing, and sends them as one request. While it plays, two requests can be under
// way: with one alone, Jupyter's server holds each answer for 40 ms, until the browser acknowledges the message before it.
function connect(model) {
  const page = Math.random(); // one widget can be on show twice
  const unanswered = []; // requests, oldest first
  let actions = [], open = true, quick = false, tickedAt = performance.now(), settling, ahead;
  const room = () => (quick && model.get("readout").playing ? 2 : 1) - unanswered.length;
  function tick() {
    const now = performance.now(), ticked = actions.reduce((sum, [name, s]) => sum + (name === "tick" ? s : 0), 0);
    if (model.get("readout").playing) actions.push(["tick", Math.min((now - tickedAt) / 1000, LONGEST_TICK - ticked)]);
    tickedAt = now;
  }
  function flush() {
    if (room() <= 0 || !open || !actions.length) return;
    clearTimeout(settling);
    clearTimeout(ahead);
    unanswered.push({ sent: performance.now(), byUser: actions.some(([name]) => name !== "tick") });
    model.send({ page, actions, moving: actions.some(([name]) => name === "tick" || MOVES.includes(name)) });
    actions = [];
    if (room() > 0) ahead = setTimeout(resume, AHEAD);
  }
  function act(...action) {
    tick(); // first, so that a key counts for as long as it was held
    if (action.length) actions.push(action);
    flush();
  }
  const resume = () => (document.hidden ? requestAnimationFrame(resume) : act());
  function goOn() {
    quick = performance.now() - unanswered.shift()?.sent < QUICK;
    clearTimeout(settling);
    if (model.get("readout").coarse) settling = setTimeout(() => act("settle"), SETTLING);
    resume();
  }
  model.on("change:_served", () => model.get("_served")[0] === page && queueMicrotask(goOn)); // after the other traits
  const pending = () => actions.length > 0 || unanswered[1]?.byUser; // the first is the one being answered
  return { act, pending, close: () => (open = false) };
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

function keyAction({ key, shiftKey }, readout) {
  const arrow = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[key];
  if (arrow) return [shiftKey ? "pan" : "turn", arrow[0] * KEY_MOVE, arrow[1] * KEY_MOVE];
  return {
    "+": ["zoom", 0.8],
    "=": ["zoom", 0.8],
    "-": ["zoom", 1.25],
    " ": ["toggle"],
    Enter: ["pick", 0.5, 0.5],
    Home: ["home"],
    n: ["next", 1],
    p: ["next", -1],
    f: ["follow", !readout.following],
  }[key.length === 1 ? key.toLowerCase() : key];
}

// `actionOf` gives the action for a key, or nothing if the key is left to the browser.
function steerWithKeys(screen, act, actionOf) {
  screen.onkeydown = (event) => {
    const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionOf(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    act(...action);
  };
}

function checkbox(name, onchange) {
  const box = element("input", { type: "checkbox", onchange: () => onchange(box.checked) });
  return { box, label: element("label", {}, box, name) };
}

// `select.show(options, value)` takes rows of value and text.
function menu(name, onchange) {
  const select = element("select", { ariaLabel: name, onchange: () => onchange(select.value) });
  const list = onChange((options) => select.replaceChildren(...options.map(([value, text]) => new Option(text, value))));
  select.show = (options, value) => {
    list(options);
    if (select.value !== String(value)) select.value = value;
  };
  return select;
}

const dot = (color) => element("i", { style: `background: ${color}` });

// `table.show(rows)` takes rows of name, value and perhaps a colour.
function readoutTable(className) {
  const table = element("table", { className });
  const line = ([name, color]) => element("tr", {}, element("td", {}, ...(color ? [dot(color)] : []), name), element("td"));
  const list = onChange((names) => table.replaceChildren(...names.map(line)));
  table.show = (rows) => {
    list(rows.map(([name, , color]) => [name, color]));
    rows.forEach(([, value], index) => setText(table.rows[index].cells[1], value));
  };
  return table;
}

function setText(part, text) {
  if (part.textContent !== text) part.textContent = text;
}

function buildStage(first, act) {
  const picture = element("img", { alt: "", draggable: false });
  const parts = {
    picture,
    screen: element("div", { className: "screen", tabIndex: 0, role: "application", ariaLabel: "The simulated world" }, picture),
    play: element("button", { className: "play", onclick: () => act("play", parts.play.textContent !== "Pause") }),
    slider: element("input", { type: "range", step: "any", ariaLabel: "Time" }),
    clock: element("span", { className: "clock" }),
    speed: menu("Speed", (speed) => act("speed", Number(speed))),
    home: button("Reset view", () => act("home")),
    color: menu("Colour", (column) => act("color", column)),
    follow: checkbox("follow", (on) => act("follow", on)),
    switches: Object.keys(first.switches).map((name) => ({ name, ...checkbox(name, (on) => act("switch", name, on)) })),
    counters: readoutTable("counters"),
    details: readoutTable("details"),
    error: element("div", { className: "error", role: "alert" }),
  };
  Object.assign(parts.screen.style, { width: `${first.size[0]}px`, aspectRatio: first.size.join(" / ") });
  parts.slider.oninput = () => act("seek", Number(parts.slider.value));
  steerWithMouse(picture, act);
  return parts;
}

function showControls(p, readout) {
  const colors = [...new Set([...readout.colors, readout.color])].filter(Boolean).map((name) => [name, name]);
  Object.assign(p.slider, { min: readout.first, max: readout.last });
  if (!p.slider.matches(":active")) p.slider.value = readout.time;
  p.speed.show(readout.speeds, readout.speed);
  p.color.show([["", "natural"], ...colors], readout.color);
  p.follow.box.checked = readout.following;
  for (const { name, box } of p.switches) box.checked = readout.switches[name];
}

function showText(p, readout, playWord) {
  setText(p.play, readout.playing ? "Pause" : playWord);
  setText(p.clock, readout.clock);
  setText(p.error, readout.error);
  p.follow.label.hidden = !readout.details.length;
  p.counters.show(readout.counters);
  p.details.show(readout.details);
}

function base64({ buffer, byteOffset, byteLength }) {
  const bytes = new Uint8Array(buffer, byteOffset, byteLength);
  return bytes.toBase64?.() ?? btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

// Shows each trait of `shows` now and when it changes. Returns what takes the widget down.
function mount({ model, el }, root, kernel, picture, shows) {
  const showPicture = (jpeg) => (picture.src = `data:image/jpeg;base64,${base64(jpeg)}`); // a blob's address costs more
  for (const [name, show] of Object.entries({ picture: showPicture, ...shows })) {
    model.on(`change:${name}`, () => show(model.get(name)));
    show(model.get(name));
  }
  root.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would take a typed x to cut the cell
  root.onkeydown = (event) => event.stopPropagation();
  el.append(root);
  if (model.get("readout").playing) kernel.act("play", false); // the output that played it may be gone
  return kernel.close;
}
