// Draws the panels that stage.py packs. It is sent as one module with the scripts that it names.

const tellStep = (step) => dispatchEvent(new CustomEvent("l1core-step", { detail: step }));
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

function look(stage, panel, view) {
  stage.views[panel.plot.space] = view;
  show(stage, stage.index);
}

// A close-up names the whole picture's ranges; zooming out goes there, and from there back to the close-up.
function zoomOut(stage, panel) {
  const whole = panel.plot.layout.meta?.whole;
  panel.drawn = [];
  look(stage, panel, stage.views[panel.plot.space] === whole ? undefined : whole);
}

function listen(stage, panel) {
  const { div } = panel;
  div.on("plotly_relayout", (change) => {
    if (panel.plot.space && Object.keys(change).some((key) => key.includes("axis.range")))
      look(stage, panel, [div.layout.xaxis.range, div.layout.yaxis.range]);
    else paint(panel);
  });
  followPointer(stage, panel);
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
    if (root.isConnected) tellStep(last ? 0 : stage.index + 1);
    if (last) pause(stage);
  }
  const panels = seat(stage, step.plots), sizes = panels.map(({ div }) => [div.clientWidth, div.clientHeight]);
  await Promise.all(panels.map((panel, i) => draw(stage, panel, sizes[i])));
  root.dataset.drawn = Number(root.dataset.drawn ?? 0) + 1;
}

function create(root) {
  const stage = { root, panels: [], views: {}, index: 0 };
  wirePlayer(stage);
  stage.observer = new ResizeObserver(() => stage.steps && show(stage, stage.index));
  stage.observer.observe(root.querySelector(".panels"));
  return stage;
}

// The link or lesson whose step has been taken up.
let cued;

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".l1-stage");
  const stage = (root.stage ??= create(root));
  stage.send = reporter(stage, data, setStateValue);
  stage.timeline = data.cue !== null;
  root.classList.toggle("timeline", stage.timeline);
  root.style.setProperty("--height", data.height);
  import(new URL(data.plotly, location)).then(() => {
    let index = !stage.steps || stage.index === stage.steps.length - 1 ? Infinity : stage.index;
    if (stage.timeline && data.cue.loaded !== cued) [cued, index] = [data.cue.loaded, (data.cue.step || Infinity) - 1];
    unpack(stage, data);
    show(stage, index);
  });
  return () => {
    if (root.isConnected) return;
    if (!document.querySelector(".l1-stage.timeline")) tellStep(0);
    pause(stage);
    stage.observer.disconnect();
    for (const { div } of stage.panels) Plotly.purge(div);
  };
}
