// The live plots and the list of events. It follows the viewer's stage.js.
const PLOT = { width: 300, height: 112, left: 36, right: 6, top: 6, bottom: 16 }; // pixels

function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function plotParts({ x, y, lines }) {
  const width = PLOT.width - PLOT.left - PLOT.right, height = PLOT.height - PLOT.top - PLOT.bottom;
  const across = (share) => PLOT.left + share * width, up = (share) => PLOT.top + (1 - share) * height;
  const path = ({ name, color, kept, path }) =>
    svg("path", { d: path, stroke: color, class: kept ? "kept" : "line" }, svg("title", {}, name));
  return [
    ...y.map(([at]) => svg("line", { x1: across(0), x2: across(1), y1: up(at), y2: up(at), class: "grid" })),
    ...y.map(([at, text]) => svg("text", { x: PLOT.left - 4, y: up(at) + 3, "text-anchor": "end" }, text)),
    ...x.map(([at, text]) => svg("text", { x: across(at), y: PLOT.height - 3, "text-anchor": at < 1 ? "middle" : "end" }, text)),
    svg("g", { transform: `translate(${PLOT.left} ${PLOT.top}) scale(${width / 1000} ${height / 1000})` }, ...lines.map(path)),
  ];
}

function buildPlot(index, act) {
  const title = menu(`Plot ${index + 1}`, (chosen) => act("plot", index, chosen));
  const figure = svg("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img" });
  const cursor = svg("line", { y1: PLOT.top, y2: PLOT.height - PLOT.bottom, class: "cursor" });
  const legend = block("legend"), root = block("plot", title, figure, legend);
  const showLegend = onChange((lines) => legend.replaceChildren(...lines.map(([name, color]) => element("span", {}, dot(color), name))));
  let end = 1;
  return {
    root,
    show(chart, titles) {
      root.hidden = !chart;
      if (!chart) return;
      end = chart.end;
      if (document.activeElement !== title) title.show(titles.map((one) => [one, one]), chart.title);
      figure.setAttribute("aria-label", `${chart.title} over time`);
      figure.replaceChildren(...plotParts(chart), cursor);
      showLegend(chart.lines.filter(({ kept }) => !kept).map(({ name, color }) => [name, color]));
    },
    // Only a time in the past is marked.
    showTime({ time, last, playing }) {
      const x = PLOT.left + (time / end) * (PLOT.width - PLOT.left - PLOT.right);
      const at = time < last && (!playing || last - time > end / 100) ? x.toFixed() : "-9";
      if (cursor.getAttribute("x1") !== at) for (const name of ["x1", "x2"]) cursor.setAttribute(name, at);
    },
  };
}

function buildEvents(act) {
  const kind = menu("Kind of event", (chosen) => act("events", chosen));
  const list = element("select", { size: 7, ariaLabel: "Events" });
  const jump = () => list.value && act("jump", Number(list.value));
  let latest = [], playing = false;
  const fill = onChange((events) => {
    const chosen = list.value;
    list.replaceChildren(...events.map(([number, text]) => Object.assign(new Option(text, number), { title: text })));
    list.value = chosen;
  });
  // While it plays, the list keeps still for whoever is choosing from it.
  const refresh = () => (playing && list.length && list.matches(":hover, :focus")) || fill(latest);
  list.addEventListener("click", jump);
  list.addEventListener("keydown", ({ key }) => key === "Enter" && jump());
  list.addEventListener("blur", refresh);
  return {
    root: block("events", labelled("Events", kind), list),
    show(panels, isPlaying) {
      [latest, playing] = [panels.events, isPlaying];
      if (document.activeElement !== kind) kind.show(panels.kinds.map((one) => [one, one]), panels.kind);
      refresh();
    },
  };
}

// The pictures of the last second or two, as the page received them.
function frameRate() {
  let times = [];
  return {
    count(playing) {
      const now = performance.now();
      times = playing ? [...times.filter((time) => now - time < 2000 || time === times.at(-1)), now] : [];
    },
    text: () => (times.length > 1 ? ((1000 * (times.length - 1)) / (times.at(-1) - times[0])).toFixed() : "–"),
  };
}
