// Be a bee: the keys, and what lies over the picture. It follows panels.js.
const BEE_HINT =
  "Hold ↑ to fly, ↓ to fly slowly, ← and → to turn, and E and Q to rise and sink. Enter lands on the ringed flower, H flies home, " +
  "T changes between nectar and pollen, V looks through the bee's eyes, Space pauses, and Esc lets the bee go.";
const CONTROLS = { arrowup: "ahead", w: "ahead", arrowdown: "slowly", s: "slowly", arrowleft: "left", a: "left", arrowright: "right", d: "right", e: "higher", q: "lower" };

function beeAction({ key, repeat }) {
  const control = CONTROLS[key.toLowerCase()];
  if (control) return repeat ? ["settle"] : ["hold", control, true];
  return { enter: ["land"], h: ["go_home"], t: ["task"], v: ["eyes"], escape: ["bee", false], b: ["bee", false] }[key.toLowerCase()];
}

function letGoOfKeys(screen, act, isFlying) {
  screen.addEventListener("keyup", ({ key }) => {
    const control = CONTROLS[key.toLowerCase()];
    if (control && isFlying()) act("hold", control, false);
  });
  screen.addEventListener("blur", () => isFlying() && act("let_go"));
}

function buildGauges() {
  const root = block("gauges");
  const row = (name) => block(name, element("span", {}, name), element("progress", { ariaLabel: name }), element("span"));
  const make = onChange((names) => root.replaceChildren(...names.map(row)));
  root.show = (gauges) => {
    make(gauges.map(([name]) => name));
    gauges.forEach(([, share, text, isTask], index) => {
      const line = root.children[index];
      line.classList.toggle("task", isTask);
      line.children[1].value = share;
      setText(line.children[2], text);
    });
  };
  return root;
}

function buildMap() {
  const plants = svg("path", { class: "plants" }), hive = svg("rect", { x: -2.5, y: -2.5, width: 5, height: 5, class: "hive" });
  const bee = svg("path", { d: "M0 -5L3.5 4L0 2L-3.5 4Z", class: "bee" });
  const root = svg("svg", { viewBox: "-3 -3 106 106", class: "map", role: "img", "aria-label": "A map of the flowers, the hive and the bee" }, plants, hive, bee);
  const at = ([right, down]) => `translate(${100 * right} ${100 * down})`;
  root.showPlants = (path) => plants.setAttribute("d", path);
  root.show = (state) => {
    hive.setAttribute("transform", at(state.hive));
    bee.setAttribute("transform", `${at(state.place)} rotate(${state.heading})`);
  };
  return root;
}

function buildCockpit() {
  const marks = { cross: block("cross"), ring: block("ring"), you: block("you") }, gauges = buildGauges(), map = buildMap();
  const pointers = block("pointers"), percent = (share) => `${100 * share}%`;
  const pointer = ([right, down, size]) => element("b", { style: `left: ${percent(right)}; top: ${percent(down)}; scale: ${size}` });
  const facts = block("facts"), trip = block("trip"), advice = element("div", { className: "advice", role: "status" });
  const root = block("cockpit", pointers, ...Object.values(marks), block("load", gauges, facts), map, block("words", trip, advice));
  return {
    root,
    showPlants: map.showPlants,
    show(state) {
      root.hidden = !state;
      if (!state) return;
      for (const [name, mark] of Object.entries(marks)) {
        mark.hidden = !state[name];
        if (state[name]) Object.assign(mark.style, { left: percent(state[name][0]), top: percent(state[name][1]) });
      }
      pointers.replaceChildren(...state.marks.map(pointer));
      gauges.show(state.gauges);
      map.show(state);
      for (const [name, part] of Object.entries({ facts, trip, advice })) setText(part, state[name]);
    },
  };
}
