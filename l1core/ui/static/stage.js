// Draws the panels that stage.py packs. It is sent as one module with the scripts that it names.

const tellStep = (step) => dispatchEvent(new CustomEvent("l1core-step", { detail: step }));
const make = (tag, className = "", text = "") => Object.assign(document.createElement(tag), { className, textContent: text });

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
    const text = atob(item.bytes), bytes = new Uint8Array(text.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
    const flat = new window[item.type](bytes.buffer);
    const row = (_, i) => flat.subarray(i * item.columns, (i + 1) * item.columns);
    return item.columns ? Array.from({ length: flat.length / item.columns }, row) : flat;
  };
  for (const [key, item] of data.shared) values.set(key, old.get(key) ?? revive(item));
  Object.assign(stage, { theme, values, steps: revive(data.steps), font: css.fontFamily, paper: theme[data.paper] });
  // A selection that the server has yet to hear of is newer than the server's.
  if (!stage.pending?.some(({ select }) => select)) stage.selected = revive(data.selected);
}

// Plotly writes into what it is given, so it gets copies of everything but the arrays of data.
const fresh = (item) =>
  item?.constructor === Object ? Object.fromEntries(Object.entries(item).map(([k, v]) => [k, fresh(v)])) : item;

// What Plotly needs of a trace, and the values that decide whether it must be redrawn. Of painted markers it needs
// the extent, to fit its axes, and any hover text.
function leftToPlotly(trace, onMap) {
  if (!isPainted(trace)) return { traces: [trace], identity: [trace] };
  const { x, y, text, meta } = trace, ends = (values) => [Math.min, Math.max].map((end) => values.reduce((a, b) => end(a, b)));
  if (onMap || !(text || meta === "points")) return { traces: [], identity: [] };
  const unseen = text ? { x, y, text, meta, hoverinfo: "text" } : { x: ends(x), y: ends(y), hoverinfo: "skip" };
  return { traces: [{ ...unseen, mode: "markers", marker: { opacity: 0 } }], identity: [x, y, text] };
}

function layoutOf(stage, { plot, size }) {
  const layout = { ...structuredClone(plot.layout), width: size[0], height: size[1] };
  layout.font.family = stage.font;
  if (!plot.space) return layout;
  const axes = mapAxes(stage, plot, size), fixed = (axis) => ({ visible: false, range: axes[axis].range });
  return { ...layout, xaxis: fixed("xaxis"), yaxis: fixed("yaxis"), margin: { l: 0, r: 0, t: 0, b: 0 } };
}

function addPanel(stage) {
  const box = stage.root.querySelector("template").content.firstElementChild.cloneNode(true);
  const panel = { box, div: box.querySelector(".plot"), canvas: box.querySelector("canvas") };
  for (const part of ["title", "subtitle", "warning", "area", "sheet", "ring", "trail", "strip"]) panel[part] = box.querySelector(`.${part}`);
  for (const button of box.querySelectorAll(".tools button")) button.onclick = () => save(stage, panel, button.value);
  followPointer(stage, (panel.area.panel = panel));
  return panel;
}

// Plotly fails if a plot is purged while it is being drawn, so the calls on a panel take turns.
const inTurn = (panel, call) => (panel.turn = Promise.resolve(panel.turn).then(call, call));

function release(panel) {
  if (panel.drawn) inTurn(panel, () => Plotly.purge(panel.div));
  panel.drawn = undefined;
}

// Axes are slow to draw, so a plot goes to the panel that already has its own. A player keeps one out of sight.
function seat(stage, plots) {
  const free = [...stage.panels], spare = Number(stage.timeline), holder = stage.root.querySelector(".panels");
  const take = (at) => (at < 0 ? undefined : free.splice(at, 1)[0]);
  const seated = plots
    .map(({ layout }) => take(free.findIndex((panel) => panel.plot.layout === layout)))
    .map((panel) => panel ?? take(spare) ?? addPanel(stage));
  free.splice(spare).forEach(release);
  if (holder.children.length !== seated.length || seated.some(({ box }, i) => box !== holder.children[i]))
    holder.replaceChildren(...seated.map(({ box }) => box));
  seated.forEach((panel, i) => {
    panel.plot = plots[i];
    for (const part of ["title", "subtitle", "warning"]) panel[part].textContent = panel[part].title = plots[i][part];
    panel.box.classList.toggle("map", Boolean(plots[i].space));
    panel.strip.replaceChildren(...plots[i].strip.map(([row, colour]) => picture(stage, row, colour)));
  });
  stage.panels = [...seated, ...free];
  return (stage.seated = seated);
}

async function draw(stage, panel) {
  const { plot, size } = panel, parts = plot.data.map((trace) => leftToPlotly(trace, plot.space));
  const traces = parts.flatMap((part) => part.traces);
  const state = [plot.layout, stage.views[plot.space], ...size, ...parts.flatMap((part) => part.identity)];
  if (plot.space && !traces.length) release(panel);
  else if (state.length !== panel.drawn?.length || state.some((part, i) => part !== panel.drawn[i])) {
    await stage.plotly();
    if (panel.plot !== plot) return;
    const first = !panel.drawn, layout = layoutOf(stage, panel);
    panel.drawn = state;
    await inTurn(panel, async () => {
      await Plotly.react(panel.div, traces.map(fresh), layout, { displayModeBar: false, doubleClick: false, showTips: false });
      if (first) followPlotly(stage, panel);
    });
  }
  paint(stage, panel);
}

async function show(stage, index) {
  const { root, steps } = stage, part = (name) => root.querySelector(name);
  stage.index = Math.max(0, Math.min(index, steps.length - 1));
  const step = steps[stage.index], last = stage.index === steps.length - 1;
  const keys = new Map(step.plots.flatMap((plot) => plot.legend).map((key) => [key.colour + key.text, key]));
  part(".legend").replaceChildren(...Array.from(keys.values(), ({ text, colour, glyph, row }) => {
    const entry = make("span", "", text);
    if (row !== null) entry.prepend(picture(stage, row));
    entry.prepend(Object.assign(make("b", "", glyph), { style: `color:${colour}` }));
    return entry;
  }));
  const count = stage.selected?.reduce((sum, one) => sum + one, 0);
  part(".selected").textContent = count ? `${count.toLocaleString("en")} selected` : "";
  if (stage.timeline) {
    Object.assign(part(".scrub"), { max: steps.length - 1, value: stage.index });
    part(".count").textContent = `${stage.index + 1} / ${steps.length}`;
    part(".sentence").replaceChildren(make("b", "", step.stage), step.sentence);
    part(".formula").innerHTML = step.formula;
    if (root.isConnected) tellStep(last ? 0 : stage.index + 1);
    if (last) pause(stage);
  }
  const panels = seat(stage, step.plots);
  for (const panel of panels) panel.size = [panel.area.clientWidth, panel.area.clientHeight];
  await Promise.all(panels.map((panel) => draw(stage, panel)));
  root.ariaBusy = Boolean(stage.gliding || (stage.rows?.pictures && !stage.rows.sheet));
  root.dataset.drawn = Number(root.dataset.drawn ?? 0) + 1;
}

function create(root) {
  const stage = { root, panels: [], seated: [], views: {}, glides: new Map(), index: 0 };
  wireTools(stage);
  wirePlayer(stage);
  stage.observer = new ResizeObserver(() => stage.steps && show(stage, stage.index));
  stage.observer.observe(root.querySelector(".panels"));
  return stage;
}

// The link or lesson whose step has been taken up.
let cued;

export default function mount({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".l1-stage");
  const stage = (root.stage ??= create(root));
  stage.send = reporter(stage, data, setStateValue);
  stage.timeline = data.cue !== null;
  root.classList.toggle("timeline", stage.timeline);
  root.classList.toggle("maps", data.steps.some(({ plots }) => plots.some(({ space }) => space)));
  root.style.setProperty("--height", data.height);
  stage.plotly = () => window.Plotly || import(new URL(data.plotly, location));
  let index = !stage.steps || stage.index === stage.steps.length - 1 ? Infinity : stage.index;
  if (stage.timeline && data.cue.loaded !== cued) [cued, index] = [data.cue.loaded, (data.cue.step || Infinity) - 1];
  unpack(stage, data);
  takeRows(stage, data.rows);
  hover(stage);
  startGlides(stage, stage.steps[Math.min(index, stage.steps.length - 1)].plots);
  show(stage, index);
  return () => {
    if (root.isConnected) return;
    if (!document.querySelector(".l1-stage.timeline")) tellStep(0);
    pause(stage);
    stage.observer.disconnect();
    stage.panels.forEach(release);
  };
}
