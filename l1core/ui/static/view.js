// Where a panel's points are on the screen: its axes, zooming and panning, and the glide to new positions.
// A map has no axes to draw, so it keeps its own, which cost nothing to move. Other plots use Plotly's.

// Milliseconds of a glide, and of rest before a large picture that was dragged is painted anew.
const GLIDE = 550, REST = 140, LARGE = 8000;

const startOf = ({ layout }) => [layout.xaxis.range, layout.yaxis.range];

// Axes with one scale, that hold a view in the middle of a box.
function fitted([across, up], width, height) {
  const scale = Math.min(width / (across[1] - across[0]), height / (up[1] - up[0]));
  const axis = ([low, high], length, slope) => {
    const middle = (low + high) / 2, half = length / 2 / scale;
    const c2p = (value) => length / 2 + (value - middle) * slope, p2l = (pixel) => middle + (pixel - length / 2) / slope;
    return { _offset: 0, _length: length, range: [middle - half, middle + half], c2p, p2l };
  };
  return { width, height, scale, xaxis: axis(across, width, scale), yaxis: axis(up, height, -scale) };
}

const mapAxes = (stage, plot, size) => fitted(stage.views[plot.space] ?? startOf(plot), ...size);

function frameOf(stage, { plot, div, size }, plotlys = plot.space ? undefined : div._fullLayout ?? {}) {
  const { xaxis, yaxis, width, height, scale } = plotlys ?? mapAxes(stage, plot, size);
  const magnified = plot.space ? mapAxes(stage, plot, size).scale / fitted(startOf(plot), ...size).scale : 1;
  const glide = stage.glides.get(plot.space), all = pointsOf(plot), known = new Map();
  const place = ({ x, y, customdata: rows }) => {
    if (glide && rows) return place(all).map((side) => Float32Array.from(rows, (row) => side[row]));
    if (known.get(x)?.y !== y) {
      const [across, up] = glide && x === all.x ? glide.now : [x, y];
      known.set(x, { y, places: [pixels(xaxis, across), pixels(yaxis, up)] });
    }
    return known.get(x).places;
  };
  return { xaxis, yaxis, width, height, scale, magnified, place, progress: glide?.progress };
}

function look(stage, panel, view) {
  stage.views[panel.plot.space] = view;
  show(stage, stage.index);
}

// A close-up names the whole picture's ranges; zooming out goes there, and from there back to the close-up.
function zoomOut(stage, panel) {
  const whole = panel.plot.layout.meta?.whole;
  panel.drawn &&= [];
  look(stage, panel, stage.views[panel.plot.space] === whole ? undefined : whole);
}

// Magnifies a map about a pixel, and shifts it. What is painted moves at once, and is painted anew when there is time.
function moveView(stage, { plot, size }, [x, y], factor, [right, down] = [0, 0]) {
  const { xaxis, yaxis, scale } = mapAxes(stage, plot, size), start = fitted(startOf(plot), ...size).scale;
  factor = Math.min(Math.max(factor, start / 50 / scale), (start * 1e4) / scale);
  const span = (axis, at, shift) => [0, axis._length].map((end) => axis.p2l(at + (end - shift - at) / factor)).sort((a, b) => a - b);
  stage.views[plot.space] = [span(xaxis, x, right), span(yaxis, y, down)];
  for (const { frame, sheet, size } of stage.seated.filter((other) => other.plot.space === plot.space)) {
    const now = mapAxes(stage, plot, size), corner = ["xaxis", "yaxis"].map((axis) => `${now[axis].c2p(frame[axis].p2l(0))}px`);
    sheet.style.transform = `translate(${corner}) scale(${now.scale / frame.scale})`;
  }
  const marks = plot.edges.reduce((sum, { pairs }) => sum + pairs.length / 2, pointsOf(plot)?.x.length ?? 0);
  clearTimeout(stage.resting);
  stage.resting = setTimeout(() => show(stage, stage.index), marks > LARGE ? REST : 0);
}

// Points whose space is the same as before, but whose positions are new, travel there from where they are now.
function startGlides(stage, plots) {
  if (matchMedia("(prefers-reduced-motion)").matches) return;
  for (const plot of plots.filter(({ space }) => space)) {
    const before = stage.seated.find((panel) => panel.plot.space === plot.space), to = pointsOf(plot);
    const old = before && pointsOf(before.plot), under = stage.glides.get(plot.space);
    if (!old || !to || old.x === to.x || under?.to[0] === to.x) continue;
    const from = under?.now ?? [old.x, old.y];
    stage.glides.set(plot.space, { from, now: from, to: [to.x, to.y], progress: 0 });
  }
  if (stage.glides.size && !stage.gliding) stage.gliding = requestAnimationFrame((time) => glideOn(stage, time));
}

function glideOn(stage, time) {
  const moving = stage.seated.filter(({ plot }) => stage.glides.has(plot.space));
  for (const [space, glide] of stage.glides) {
    glide.progress = (time - (glide.began ??= time - 16)) / GLIDE;
    const share = (1 - Math.cos(Math.PI * glide.progress)) / 2;
    if (glide.progress >= 1) stage.glides.delete(space);
    else glide.now = glide.from.map((side, s) => side.map((value, i) => value + share * (glide.to[s][i] - value)));
  }
  for (const panel of moving) paint(stage, panel);
  stage.gliding = stage.glides.size && requestAnimationFrame((time) => glideOn(stage, time));
  stage.root.ariaBusy = Boolean(stage.gliding);
}
