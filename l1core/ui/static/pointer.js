// Tells hovers, clicks, double-clicks and drags apart. Plotly's own click needs a hover first, so it misses quick
// ones, and it also fires for double-clicks and for turning a 3-D view.

// Pixels that a click may slip, that it and a hover may miss a point by, and milliseconds that it waits for a second one.
const SLIP = 4, REACH = 20, HOVER_REACH = 12, WAIT = 250;
// What dragging on a map does: zoom, pan, box or lasso.
let tool = "zoom";

const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

function inPanel({ area }, { clientX, clientY }) {
  const box = area.getBoundingClientRect();
  return [clientX - box.left, clientY - box.top];
}

function nearestPoint(panel, event, reach) {
  const { plot, frame, sheet } = panel;
  if (!pointsOf(plot) || !frame?.xaxis || sheet.style.transform) return;
  const [x, y] = frame.place(pointsOf(plot)), [left, top] = inPanel(panel, event);
  let nearest, least = reach ** 2;
  for (let i = 0; i < x.length; i++) {
    const square = (x[i] - left) ** 2 + (y[i] - top) ** 2;
    if (square < least) [nearest, least] = [i, square];
  }
  return nearest;
}

function clicked(stage, panel, press) {
  const last = panel.lastClick;
  if (last && (press.isSecond || press.timeStamp - last.timeStamp < WAIT) && apart(last, press) <= SLIP) {
    clearTimeout(last.timer);
    if (last.sent) stage.send({ undo: true });
    panel.lastClick = undefined;
    return zoomOut(stage, panel);
  }
  const point = nearestPoint(panel, press, REACH);
  panel.lastClick = press;
  press.timer = setTimeout(() => (press.sent = point === undefined ? press.hit : { point }) && stage.send(press.sent), WAIT);
}

// The pixels that a drag has gone round: a box between its ends, or its own path.
function loopOf(action, places) {
  const [[left, top], [right, bottom]] = [places[0], places.at(-1)];
  return ["zoom", "box"].includes(action) ? [[left, top], [right, top], [right, bottom], [left, bottom]] : places;
}

function selectWithin(stage, { plot, frame }, loop, adding) {
  if (!pointsOf(plot)) return;
  const [x, y] = frame.place(pointsOf(plot)), selected = new Uint8Array(x.length), select = [];
  for (let i = 0; i < x.length; i++) {
    // A point is inside if a ray from it crosses the loop an odd number of times.
    for (let c = 0, a = loop.at(-1); c < loop.length; a = loop[c++]) {
      const b = loop[c];
      if (a[1] > y[i] !== b[1] > y[i] && x[i] < a[0] + ((y[i] - a[1]) * (b[0] - a[0])) / (b[1] - a[1])) selected[i] ^= 1;
    }
    if (adding && stage.selected?.[i]) selected[i] = 1;
    if (selected[i]) select.push(i);
  }
  stage.selected = select.length ? selected : null;
  show(stage, stage.index);
  stage.send({ select });
}

function dragged(stage, panel, action, loop, press) {
  const { xaxis, yaxis } = panel.frame, path = loop.map(([x, y]) => [xaxis.p2l(x - xaxis._offset), yaxis.p2l(y - yaxis._offset)]);
  if (action === "sketch") stage.send({ path });
  else if (action === "zoom") look(stage, panel, [0, 1].map((side) => [path[0][side], path[2][side]].sort((a, b) => a - b)));
  else if (action === "box" || action === "lasso") selectWithin(stage, panel, loop, press.shiftKey);
}

function pressed(stage, panel, press) {
  const path = [(panel.press = press)], released = new AbortController(), options = { capture: true, signal: released.signal };
  const action = panel.plot.layout.meta?.sketch ? "sketch" : panel.plot.space && tool, places = [inPanel(panel, press)];
  const end = () => (released.abort(), panel.trail.setAttribute("d", ""));
  addEventListener("pointermove", (move) => {
    const [from, to] = [places.at(-1), inPanel(panel, move)];
    path.push(move);
    places.push(to);
    if (action === "pan") moveView(stage, panel, to, 1, [to[0] - from[0], to[1] - from[1]]);
    else if (action) panel.trail.setAttribute("d", `M${loopOf(action, places).join("L")}${action === "sketch" ? "" : "Z"}`);
  }, options);
  addEventListener("pointercancel", end, options);
  addEventListener("pointerup", () => {
    end();
    if (action !== "sketch" && path.every((move) => apart(move, press) <= SLIP)) clicked(stage, panel, press);
    else if (action && !(action === "zoom" && apart(path.at(-1), press) <= SLIP)) dragged(stage, panel, action, loopOf(action, places), press);
  }, options);
}

function followPointer(stage, panel) {
  const { area } = panel;
  // The system knows how slowly this user double-clicks, and says so for a mouse but not for a finger.
  area.addEventListener("mousedown", ({ detail }) => panel.press && (panel.press.isSecond = detail === 2), true);
  area.addEventListener("pointerdown", (press) => !press.button && panel.frame && pressed(stage, panel, press), true);
  area.addEventListener("pointermove", (move) => hover(stage, move.buttons ? undefined : nearestPoint(panel, move, HOVER_REACH), move));
  area.addEventListener("pointerleave", () => hover(stage));
  // The wheel alone scrolls the page, unless the tool is pan. A pinch comes as the wheel with Ctrl.
  area.addEventListener("wheel", (turn) => {
    hover(stage);
    if (!panel.plot.space || !(tool === "pan" || turn.ctrlKey || turn.metaKey)) return;
    turn.preventDefault();
    moveView(stage, panel, inPanel(panel, turn), Math.exp(-0.01 * Math.max(-30, Math.min(30, turn.deltaY))));
  }, { passive: false });
}

function followPlotly(stage, panel) {
  panel.div.on("plotly_relayout", () => paint(stage, panel));
  panel.div.on("plotly_click", ({ points: [{ data, pointNumber }] }) => {
    if (panel.press && data.meta) panel.press.hit = data.meta === "points" ? { point: pointNumber } : { trace: data.meta, at: pointNumber };
  });
}

function wireTools({ root }, chosen = tool) {
  root.dataset.tool = tool = chosen;
  for (const button of root.querySelectorAll(".drags button"))
    Object.assign(button, { ariaPressed: button.value === tool, onclick: () => wireTools({ root }, button.value) });
}
