// Draws the panels that stage.py packs, and plays their steps without asking the server.

const make = (tag, className, text = "") => Object.assign(document.createElement(tag), { className, textContent: text });

// Shared values arrive once, under a digest. Keeping their identity across reruns lets `draw` skip work.
function unpack(stage, data) {
  const css = getComputedStyle(stage.root);
  const theme = { [data.ink]: "--st-text-color", [data.paper]: "--st-background-color" };
  for (const colour in theme) theme[colour] = css.getPropertyValue(theme[colour]).trim();
  const old = stage.theme?.[data.ink] === theme[data.ink] ? stage.values : new Map();
  const values = new Map();
  const revive = (item) => {
    if (Array.isArray(item)) return item.map(revive);
    if (item === null || typeof item !== "object") return Object.hasOwn(theme, item) ? theme[item] : item;
    if (item.$) return values.get(item.$);
    if (!item.bytes) return Object.fromEntries(Object.entries(item).map(([key, value]) => [key, revive(value)]));
    const flat = new window[item.type](Uint8Array.from(atob(item.bytes), (c) => c.charCodeAt(0)).buffer);
    const row = (_, i) => flat.subarray(i * item.columns, (i + 1) * item.columns);
    return item.columns ? Array.from({ length: flat.length / item.columns }, row) : flat;
  };
  for (const [key, item] of data.shared) values.set(key, old.get(key) ?? revive(item));
  Object.assign(stage, { theme, values, steps: revive(data.steps), font: css.fontFamily, paper: theme[data.paper] });
}

// Plotly writes into what it is given, so it gets copies of everything but the arrays of data.
const fresh = (item) =>
  item?.constructor === Object ? Object.fromEntries(Object.entries(item).map(([k, v]) => [k, fresh(v)])) : item;

function layoutOf(stage, plot) {
  const layout = structuredClone(plot.layout), view = stage.views[plot.space];
  layout.font.family = stage.font;
  if (view) [layout.xaxis.range, layout.yaxis.range] = structuredClone(view);
  return layout;
}

function save(stage, { plot, div }, format) {
  const ends = (v, pairs) => Array.from(pairs).flatMap((p, i) => (i % 2 ? [v[p], null] : [v[p]]));
  const edges = plot.edges.map(({ x, y, pairs, colour, width }) =>
    ({ mode: "lines", x: ends(x, pairs), y: ends(y, pairs), line: { color: colour, width } }));
  const literal = (text) => make("i", "", text).innerHTML;
  const traces = [...edges, ...plot.data].map((trace) =>
    ({ ...fresh(trace), showlegend: false }));
  const keys = plot.legend.map(({ text, colour, symbol }) => ({
    x: [null], y: [null], name: literal(text), mode: symbol === null ? "lines" : "markers",
    line: { color: colour }, marker: { color: colour, symbol },
  }));
  const title = { text: literal(plot.title), subtitle: { text: literal(plot.subtitle) } };
  const layout = { ...fresh(div.layout), title, margin: { t: 80 }, showlegend: true, paper_bgcolor: stage.paper };
  const size = { width: 1000, height: 700, scale: format === "png" ? 2 : 1 };
  return Plotly.downloadImage({ data: [...traces, ...(layout.scene ? [] : keys)], layout }, { format, filename: "l1core", ...size });
}

function addPanel(stage) {
  const panel = { box: make("div", "panel"), div: make("div", "plot"), canvas: make("canvas", "") };
  for (const part of ["title", "subtitle", "warning"]) panel[part] = make("div", part);
  const area = make("div", "area"), tools = make("div", "tools");
  for (const format of ["svg", "png"]) {
    const button = Object.assign(make("button", "", format.toUpperCase()), { title: "Save this picture" });
    tools.append(Object.assign(button, { onclick: () => save(stage, panel, format) }));
  }
  area.append(panel.canvas, panel.div);
  panel.box.append(panel.title, panel.subtitle, area, panel.warning, tools);
  return panel;
}

// Axes are slow to draw, so a plot goes to the panel that already has its own. A player keeps one out of sight.
function seat(stage, plots) {
  const free = [...stage.panels], spare = Number(stage.timeline), holder = stage.root.querySelector(".panels");
  const take = (at) => (at < 0 ? undefined : free.splice(at, 1)[0]);
  const seated = plots
    .map(({ layout }) => take(free.findIndex((panel) => panel.plot.layout === layout)))
    .map((panel) => panel ?? take(spare) ?? addPanel(stage));
  for (const { div } of free.splice(spare)) Plotly.purge(div);
  if (holder.children.length !== seated.length || seated.some(({ box }, i) => box !== holder.children[i]))
    holder.replaceChildren(...seated.map(({ box }) => box));
  seated.forEach((panel, i) => {
    panel.plot = plots[i];
    for (const part of ["title", "subtitle", "warning"]) panel[part].textContent = panel[part].title = plots[i][part];
  });
  stage.panels = [...seated, ...free];
  return seated;
}

function listen(stage, panel) {
  const { div } = panel;
  const look = (view) => {
    stage.views[panel.plot.space] = view;
    show(stage, stage.index);
  };
  div.on("plotly_relayout", (change) => {
    if (panel.plot.space && Object.keys(change).some((key) => key.includes("axis.range")))
      look([div.layout.xaxis.range, div.layout.yaxis.range]);
    else paint(panel);
  });
  div.on("plotly_doubleclick", () => {
    panel.drawn = [];
    look(undefined);
  });
  div.on("plotly_click", ({ points: [hit] }) => {
    if (hit.data.meta === "points") stage.send({ point: hit.pointNumber });
    else if (hit.data.meta) stage.send({ trace: hit.data.meta, at: hit.pointNumber });
  });
  div.onclick = ({ clientX, clientY }) => {
    const { xaxis, yaxis } = div._fullLayout, box = div.getBoundingClientRect();
    if (div.layout.meta === "sketch")
      stage.send({ x: xaxis.p2l(clientX - box.left - xaxis._offset), y: yaxis.p2l(clientY - box.top - yaxis._offset) });
  };
}

async function draw(stage, panel, [width, height]) {
  const { plot } = panel, parts = plot.data.map(leftToPlotly);
  const state = [plot.layout, stage.views[plot.space], width, height, ...parts.flatMap((part) => part.identity)];
  if (state.length !== panel.drawn?.length || state.some((part, i) => part !== panel.drawn[i])) {
    const first = !panel.drawn, layout = { ...layoutOf(stage, plot), width, height };
    const config = { displayModeBar: false, doubleClick: false, showTips: false };
    panel.drawn = state;
    await Plotly.react(panel.div, parts.flatMap((part) => part.traces).map(fresh), layout, config);
    if (first) listen(stage, panel);
  }
  paint(panel);
}

async function show(stage, index) {
  const { root, steps } = stage, part = (name) => root.querySelector(name);
  stage.index = Math.max(0, Math.min(index, steps.length - 1));
  const step = steps[stage.index], last = stage.index === steps.length - 1;
  const keys = new Map(step.plots.flatMap((plot) => plot.legend).map((key) => [key.colour + key.text, key]));
  part(".legend").replaceChildren(...Array.from(keys.values(), ({ text, colour, glyph }) => {
    const entry = make("span", "", text);
    entry.prepend(Object.assign(make("b", "", glyph), { style: `color:${colour}` }));
    return entry;
  }));
  if (stage.timeline) {
    Object.assign(part(".scrub"), { max: steps.length - 1, value: stage.index });
    part(".count").textContent = `${stage.index + 1} / ${steps.length}`;
    part(".sentence").replaceChildren(make("b", "", step.stage), step.sentence);
    part(".formula").innerHTML = step.formula;
    window.l1coreStep = last ? 0 : stage.index + 1;
    if (last) pause(stage);
  }
  const panels = seat(stage, step.plots), sizes = panels.map(({ div }) => [div.clientWidth, div.clientHeight]);
  await Promise.all(panels.map((panel, i) => draw(stage, panel, sizes[i])));
  root.dataset.drawn = Number(root.dataset.drawn ?? 0) + 1;
}

function pause(stage) {
  stage.timer = clearTimeout(stage.timer);
  stage.root.querySelector(".play").textContent = "Play";
}

async function play(stage, index) {
  stage.root.querySelector(".play").textContent = "Pause";
  const lingers = stage.steps[index].stage !== stage.steps[index + 1]?.stage || stage.steps[index].stage !== stage.steps[index - 1]?.stage;
  stage.timer = setTimeout(() => play(stage, stage.index + 1), lingers ? 1600 : 280);
  await show(stage, index);
}

function create(root) {
  const stage = { root, panels: [], views: {}, index: 0 }, part = (name) => root.querySelector(name);
  const go = (index) => (pause(stage), show(stage, index));
  const actions = {
    Home: () => go(0),
    End: () => go(Infinity),
    ArrowLeft: () => go(stage.index - 1),
    ArrowRight: () => go(stage.index + 1),
    " ": () => (stage.timer ? pause(stage) : play(stage, (stage.index + 1) % stage.steps.length)),
  };
  Object.assign(actions, { PageUp: actions.ArrowLeft, PageDown: actions.ArrowRight });
  for (const button of root.querySelectorAll("[data-key]")) button.onclick = actions[button.dataset.key];
  part(".scrub").oninput = ({ target }) => go(Number(target.value));
  stage.onkey = (event) => {
    const elsewhere = !root.contains(event.target) && event.target.closest("input, textarea, button, summary, [role=slider], [role=grid], canvas");
    if (!stage.timeline || !stage.steps || elsewhere || event.altKey || event.ctrlKey || event.metaKey || !actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  };
  document.addEventListener("keydown", stage.onkey);
  // A control that was used with the mouse gives the keys back, or a clicker would go on moving it.
  stage.onpointer = ({ target }) => {
    const opensList = target.closest?.("[data-testid=stSelectbox], [data-testid=stNumberInput], [data-testid=stPopover], .l1-link input");
    if (stage.timeline && !opensList)
      setTimeout(() => document.activeElement.matches("button, [role=slider], [type=range], [type=checkbox]") && document.activeElement.blur(), 50);
  };
  document.addEventListener("pointerup", stage.onpointer, true);
  stage.observer = new ResizeObserver(() => stage.steps && show(stage, stage.index));
  stage.observer.observe(part(".panels"));
  return stage;
}

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".l1-stage");
  const stage = (root.stage ??= create(root));
  stage.send = (click) => setTriggerValue("click", click);
  stage.timeline = data.steps.length > 1 || data.cue !== null;
  root.classList.toggle("timeline", stage.timeline);
  root.style.setProperty("--height", data.height);
  import(new URL(data.plotly, location)).then(() => {
    const [cue, step] = data.cue ?? [], atEnd = stage.index === stage.steps?.length - 1;
    const index = cue !== stage.cue ? (step || Infinity) - 1 : atEnd ? Infinity : stage.index;
    stage.cue = cue;
    unpack(stage, data);
    show(stage, index);
  });
  return () => {
    if (stage.timeline) window.l1coreStep = 0;
    pause(stage);
    stage.observer.disconnect();
    document.removeEventListener("keydown", stage.onkey);
    document.removeEventListener("pointerup", stage.onpointer, true);
    for (const { div } of stage.panels) Plotly.purge(div);
  };
}
