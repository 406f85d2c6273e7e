// Paints a panel's edges and markers on a canvas under its Plotly chart, several times faster than SVG or
// software WebGL. Plotly keeps the axes, zoom, hover and all other traces.

const isPainted = (trace) => trace.type === "scatter" && trace.mode === "markers";

// Plotly's symbols as [corners, turn in degrees, radius, inner radius]; 0 is the circle, and 100 more is open.
const SHAPES = { 1: [4, 45, 1.3], 2: [4, 0, 1.3], 3: [4, 0, 1.5, 0.55], 4: [4, 45, 1.5, 0.55], 5: [3, 0, 1.35],
  6: [3, 180, 1.35], 7: [3, 270, 1.35], 8: [3, 90, 1.35], 17: [5, 0, 1.5, 0.65] };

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

// The colour of each point: the marker's own, or its value's place on the colour scale, in 220 levels.
function colourer({ color, colorscale, cmin, cmax }) {
  if (!colorscale) return (i) => (typeof color === "string" ? color : color[i]);
  const levels = [], mix = (at) => {
    const next = Math.max(1, colorscale.findIndex(([stop]) => stop >= at));
    const [[from, a], [to, b]] = colorscale.slice(next - 1);
    return `color-mix(in srgb, ${a}, ${b} ${Math.min(100, (100 * (at - from)) / (to - from)).toFixed()}%)`;
  };
  return (i) => {
    const level = Math.round(220 * Math.min(1, Math.max(0, (color[i] - cmin) / (cmax - cmin))));
    return (levels[level] ??= mix(level / 220 + 1e-9 * (level < 220)));
  };
}

const pixels = (axis, values) => Float32Array.from(values, (v) => axis._offset + axis.c2p(v));

// Clears a canvas, and returns a pen that works in CSS pixels and stays near the axes.
function penFor(canvas, { xaxis, yaxis, width, height }) {
  const ratio = window.devicePixelRatio, pen = canvas.getContext("2d");
  [canvas.width, canvas.height] = [width * ratio, height * ratio];
  pen.scale(ratio, ratio);
  if (xaxis) pen.rect(xaxis._offset - 6, yaxis._offset - 6, xaxis._length + 12, yaxis._length + 12);
  pen.clip();
  return pen;
}

// Steps share their edges, so the last picture of each set is kept for as long as the view stays the same.
const pictures = new WeakMap();

function pictureOf(layers, layout) {
  const { xaxis, yaxis } = layout, ratio = window.devicePixelRatio;
  const view = [ratio, layout.width, layout.height, ...[xaxis, yaxis].map((a) => [a.range, a._offset, a._length])].join();
  if (pictures.get(layers)?.view === view) return pictures.get(layers).canvas;
  const canvas = document.createElement("canvas"), pen = penFor(canvas, layout);
  for (const edges of layers) {
    const x = pixels(xaxis, edges.x), y = pixels(yaxis, edges.y), { pairs } = edges;
    // Lines of one device pixel, stroked one by one, take the rasteriser's fast path.
    Object.assign(pen, { strokeStyle: edges.colour, lineWidth: pairs.length > 4000 ? 1 / ratio : edges.width });
    for (let e = 0; e < pairs.length; e += 2) {
      pen.beginPath();
      pen.moveTo(x[pairs[e]], y[pairs[e]]);
      pen.lineTo(x[pairs[e + 1]], y[pairs[e + 1]]);
      pen.stroke();
    }
  }
  pictures.set(layers, { view, canvas });
  return canvas;
}

function paint({ canvas, div, plot }) {
  const layout = div._fullLayout ?? {}, { xaxis, yaxis, width, height } = layout, pen = penFor(canvas, layout);
  if (!xaxis) return;
  if (plot.edges.length) pen.drawImage(pictureOf(plot.edges, layout), 0, 0, width, height);
  // Markers on a map grow with the panel, so that they hide as few of its edges on a small one.
  const zoom = plot.space ? Math.min(1.5, Math.max(0.65, Math.min(width, 1.5 * height) / 500)) : 1;
  for (const trace of plot.data.filter(isPainted)) {
    const x = pixels(xaxis, trace.x), y = pixels(yaxis, trace.y), { marker } = trace, colour = colourer(marker);
    Object.assign(pen, { globalAlpha: trace.opacity ?? 1, lineWidth: marker.line.width, strokeStyle: marker.line.color ?? colour(0) });
    for (let i = 0, last; i < x.length; i++) {
      const symbol = marker.symbol?.[i] ?? marker.symbol ?? 0;
      if (colour(i) !== last) pen.fillStyle = last = colour(i);
      outline(pen, symbol, x[i], y[i], (zoom * marker.size) / 2);
      if (symbol < 100) pen.fill();
      if (marker.line.width) pen.stroke();
    }
  }
}

// What Plotly needs of a trace, and the values that decide whether it must be redrawn.
function leftToPlotly(trace) {
  if (!isPainted(trace)) return { traces: [trace], identity: [trace] };
  const { x, y, text, meta } = trace;
  return text ? { traces: [{ x, y, text, meta, mode: "none", hoverinfo: "text" }], identity: [x, y, text] } : { traces: [], identity: [] };
}
