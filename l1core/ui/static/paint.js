// Paints a panel's edges and markers on a canvas, several times faster than SVG or software WebGL. Plotly draws
// the axes and all other traces over it.

const isPainted = (trace) => trace.type === "scatter" && trace.mode === "markers";
const pointsOf = (plot) => plot.data.find((trace) => trace.meta === "points" && isPainted(trace));

// Plotly's symbols as [corners, turn in degrees, radius, inner radius]; 0 is the circle, and 100 more is open.
const SHAPES = { 1: [4, 45, 1.3], 2: [4, 0, 1.3], 3: [4, 0, 1.5, 0.55], 4: [4, 45, 1.5, 0.55], 5: [3, 0, 1.35],
  6: [3, 180, 1.35], 7: [3, 270, 1.35], 8: [3, 90, 1.35], 17: [5, 0, 1.5, 0.65] };
// Below this radius a shape cannot be told from a square, which is far quicker.
const SPECK = 1.1, DIMMED = 0.12;

function outline(pen, symbol, x, y, radius) {
  const [corners, turn, outer, inner] = SHAPES[symbol % 100] ?? [];
  pen.beginPath();
  if (!corners) return pen.arc(x, y, radius, 0, 2 * Math.PI);
  for (let i = 0; i < corners; i += inner ? 0.5 : 1) {
    const angle = 2 * Math.PI * (turn / 360 + i / corners), reach = radius * (i % 1 ? inner : outer);
    pen.lineTo(x + reach * Math.sin(angle), y - reach * Math.cos(angle));
  }
  pen.closePath();
}

// A canvas writes any colour as #rrggbb or as rgba().
function channels(colour) {
  const text = Object.assign((channels.pen ??= make("canvas").getContext("2d")), { fillStyle: colour }).fillStyle;
  return text[0] === "#" ? [...text.match(/\w\w/g).map((pair) => parseInt(pair, 16)), 1] : text.match(/[\d.]+/g).map(Number);
}

// The colour of each point: the marker's own, or its value's place on the colour scale, in 220 levels. NaN is grey.
function colourer({ color, colorscale, cmin, cmax }) {
  if (!colorscale) return (i) => (typeof color === "string" ? color : color[i]);
  const levels = { NaN: "#8b95a366" }, mix = (at) => {
    const next = Math.max(1, colorscale.findIndex(([stop]) => stop >= at));
    const [[from, a], [to, b]] = colorscale.slice(next - 1), share = Math.min(1, (at - from) / (to - from)), end = channels(b);
    return `rgba(${channels(a).map((value, c) => (value + share * (end[c] - value)).toFixed(c < 3 ? 0 : 2))})`;
  };
  return (i) => {
    const level = Math.round(220 * Math.min(1, Math.max(0, (color[i] - cmin) / (cmax - cmin))));
    return (levels[level] ??= mix(level / 220 + 1e-9 * (level < 220)));
  };
}

function pixels(axis, values) {
  const places = new Float32Array(values.length);
  for (let i = 0; i < places.length; i++) places[i] = axis._offset + axis.c2p(values[i]);
  return places;
}

// Clears a canvas, and returns a pen that works in CSS pixels and stays near the axes.
function penFor(canvas, { xaxis, yaxis, width, height }, ratio = window.devicePixelRatio) {
  const pen = canvas.getContext("2d");
  [canvas.width, canvas.height] = [width * ratio, height * ratio];
  pen.scale(ratio, ratio);
  if (xaxis) pen.rect(xaxis._offset - 6, yaxis._offset - 6, xaxis._length + 12, yaxis._length + 12);
  pen.clip();
  return pen;
}

// `frame.place` gives a trace's or a layer's positions in pixels.
function paintEdges(pen, layers, frame, thinnest) {
  for (const edges of layers) {
    const [x, y] = frame.place(edges), { pairs } = edges;
    // Lines of one device pixel, stroked one by one, take the rasteriser's fast path.
    Object.assign(pen, { strokeStyle: edges.colour, lineWidth: pairs.length > 4000 ? thinnest : edges.width });
    for (let e = 0; e < pairs.length; e += 2) {
      pen.beginPath();
      pen.moveTo(x[pairs[e]], y[pairs[e]]);
      pen.lineTo(x[pairs[e + 1]], y[pairs[e + 1]]);
      pen.stroke();
    }
  }
}

function paintMarkers(pen, plot, frame, selected) {
  const { width, height, magnified = 1 } = frame;
  // Markers on a map grow with the panel, so that they hide as few of its edges on a small one.
  const growth = plot.space ? Math.min(1.5, Math.max(0.65, Math.min(width, 1.5 * height) / 500)) : 1;
  for (const trace of plot.data.filter(isPainted)) {
    const [x, y] = frame.place(trace), { marker } = trace, colour = colourer(marker), isAll = trace.meta === "points";
    const radius = (growth * marker.size * (isAll ? Math.min(2.2, Math.max(1, magnified) ** 0.35) : 1)) / 2;
    Object.assign(pen, { lineWidth: marker.line.width, strokeStyle: marker.line.color ?? colour(0) });
    // The selected points go on top of the others.
    for (const onTop of selected && isAll ? [0, 1] : [undefined]) {
      pen.globalAlpha = [DIMMED, 1][onTop] ?? trace.opacity ?? 1;
      for (let i = 0, last; i < x.length; i++) {
        if (!(x[i] > -20 && x[i] < width + 20 && y[i] > -20 && y[i] < height + 20)) continue;
        if (onTop !== undefined && selected[i] !== onTop) continue;
        const symbol = marker.symbol?.[i] ?? marker.symbol ?? 0, size = onTop ? Math.max(radius, 2.2) : radius;
        if (colour(i) !== last) pen.fillStyle = last = colour(i);
        if (size < SPECK) {
          pen.fillRect(x[i] - size, y[i] - size, 2 * size, 2 * size);
          continue;
        }
        outline(pen, symbol, x[i], y[i], size);
        if (symbol < 100) pen.fill();
        if (marker.line.width) pen.stroke();
      }
    }
  }
  pen.globalAlpha = 1;
}

// From this magnification on, a map shows as many of its rows' pictures as fit without overlapping.
const PICTURES_FROM = 2, TILE = 30;

function paintPictures(pen, plot, frame, { rows, selected }) {
  if (!rows?.sheet || !rows.onMaps || !(frame.magnified >= PICTURES_FROM) || !pointsOf(plot)) return;
  const trace = pointsOf(plot), [x, y] = frame.place(trace), colour = colourer(trace.marker), shown = [];
  for (let i = 0; i < x.length; i++) {
    if (x[i] < 0 || x[i] > frame.width || y[i] < 0 || y[i] > frame.height || selected?.[i] === 0) continue;
    if (shown.some((j) => Math.abs(x[i] - x[j]) < TILE + 5 && Math.abs(y[i] - y[j]) < TILE + 5)) continue;
    shown.push(i);
    pen.fillStyle = colour(i);
    pen.fillRect(x[i] - TILE / 2 - 2, y[i] - TILE / 2 - 2, TILE + 4, TILE + 4);
    drawPicture(pen, rows, i, x[i] - TILE / 2, y[i] - TILE / 2, TILE);
  }
}

// Steps share their edges, so the last picture of each set is kept for as long as the view stays the same.
const edgePictures = new WeakMap();

function pictureOf(layers, frame) {
  const { xaxis, yaxis } = frame, ratio = window.devicePixelRatio;
  const view = [ratio, frame.width, frame.height, frame.progress, ...[xaxis, yaxis].map((a) => [a.range, a._offset, a._length])].join();
  const { canvas = make("canvas"), view: old } = edgePictures.get(layers) ?? {};
  if (old !== view) paintEdges(penFor(canvas, frame), layers, frame, 1 / ratio);
  edgePictures.set(layers, { view, canvas });
  return canvas;
}

function paint(stage, panel) {
  const { plot } = panel, frame = (panel.frame = frameOf(stage, panel)), pen = penFor(panel.canvas, frame);
  panel.sheet.style.transform = "";
  if (!frame.xaxis || !frame.width || !frame.height) return;
  pen.globalAlpha = stage.selected ? 0.35 : 1;
  if (plot.edges.length) pen.drawImage(pictureOf(plot.edges, frame), 0, 0, frame.width, frame.height);
  paintMarkers(pen, plot, frame, stage.selected);
  paintPictures(pen, plot, frame, stage);
}
