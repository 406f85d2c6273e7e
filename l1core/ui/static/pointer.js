// Tells clicks from double-clicks, drags and strokes. Plotly's own click needs a hover first, so it misses quick
// ones, and it also fires for double-clicks and for turning a 3-D view.

// Pixels that a click may slip and may miss a point by, and milliseconds that it waits for a second one.
const SLIP = 4, REACH = 20, WAIT = 250;

const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

function inPanel({ div }, { clientX, clientY }) {
  const box = div.getBoundingClientRect();
  return [clientX - box.left, clientY - box.top];
}

function nearestPoint(panel, event) {
  const { xaxis, yaxis } = panel.div._fullLayout, [left, top] = inPanel(panel, event);
  const trace = panel.plot.data.find((trace) => trace.meta === "points" && isPainted(trace));
  if (!trace) return;
  const y = pixels(yaxis, trace.y), distances = pixels(xaxis, trace.x).map((x, i) => Math.hypot(x - left, y[i] - top));
  const least = distances.reduce((a, b) => Math.min(a, b));
  if (least <= REACH) return { point: distances.indexOf(least) };
}

function clicked(stage, panel, press) {
  const last = panel.lastClick;
  if (last && (press.isSecond || press.timeStamp - last.timeStamp < WAIT) && apart(last, press) <= SLIP) {
    clearTimeout(last.timer);
    if (last.sent) stage.send({ undo: true });
    panel.lastClick = undefined;
    return zoomOut(stage, panel);
  }
  const point = nearestPoint(panel, press);
  panel.lastClick = press;
  press.timer = setTimeout(() => (press.sent = point ?? press.hit) && stage.send(press.sent), WAIT);
}

function followPointer(stage, panel) {
  const { div } = panel;
  div.on("plotly_click", ({ points: [{ data, pointNumber }] }) => {
    if (panel.press && data.meta) panel.press.hit = data.meta === "points" ? { point: pointNumber } : { trace: data.meta, at: pointNumber };
  });
  // The system knows how slowly this user double-clicks, and says so for a mouse but not for a finger.
  div.addEventListener("mousedown", ({ detail }) => panel.press && (panel.press.isSecond = detail === 2), true);
  div.addEventListener("pointerdown", (press) => {
    if (press.button) return;
    const path = [(panel.press = press)], released = new AbortController(), options = { capture: true, signal: released.signal };
    const sketch = panel.plot.layout.meta?.sketch, { xaxis, yaxis } = div._fullLayout;
    addEventListener("pointermove", (move) => {
      if (sketch) trail(panel.canvas, inPanel(panel, path.at(-1)), inPanel(panel, move));
      path.push(move);
    }, options);
    addEventListener("pointercancel", () => released.abort(), options);
    addEventListener("pointerup", () => {
      released.abort();
      const places = path.map((event) => inPanel(panel, event));
      if (sketch) stage.send({ path: places.map(([x, y]) => [xaxis.p2l(x - xaxis._offset), yaxis.p2l(y - yaxis._offset)]) });
      else if (path.every((move) => apart(move, press) <= SLIP)) clicked(stage, panel, press);
    }, options);
  }, true);
}

function trail(canvas, from, to) {
  const pen = Object.assign(canvas.getContext("2d"), { strokeStyle: "#8b95a3", lineWidth: 3, globalAlpha: 1 });
  pen.beginPath();
  pen.moveTo(...from);
  pen.lineTo(...to);
  pen.stroke();
}
