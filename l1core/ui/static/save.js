// Saves a panel as SVG or PNG. Plotly draws its words, legend and axes, and the painted marks go under them.

const SAVED = { width: 1000, height: 700 };
const literal = (text) => make("i", "", text).innerHTML;
const wrapped = (text) => (text.match(/\S.{0,109}(?=\s|$)|\S+/g) ?? []).map(literal);

function fileName(stage, { title }) {
  const page = document.querySelector("[data-testid=stMain] h2, main h2")?.textContent ?? "l1core";
  const words = [page, title, ...(stage.timeline ? [`step ${stage.index + 1}`] : [])].join(" ");
  return words.toLowerCase().replaceAll("λ", "lambda").replaceAll("ε", "epsilon").match(/[\p{L}\d]+(\.\d+)?/gu).join("-");
}

// As much of a canvas's pen as paint.js uses, writing SVG.
class VectorPen {
  shapes = [];
  globalAlpha = 1;
  beginPath() { this.path = ""; }
  moveTo(x, y) { this.lineTo(x, y); }
  lineTo(x, y) { this.path += `${this.path ? "L" : "M"}${x.toFixed(2)},${y.toFixed(2)}`; }
  closePath() { this.path += "Z"; }
  arc(x, y, radius) {
    const r = radius.toFixed(2);
    this.moveTo(x - r, y);
    this.path += `a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0Z`;
  }
  fillRect(x, y, width, height) {
    this.path = `M${x.toFixed(2)},${y.toFixed(2)}h${width.toFixed(2)}v${height.toFixed(2)}h${-width.toFixed(2)}Z`;
    this.fill();
  }
  drawImage(sheet, left, top, side, _, x, y, size) {
    const tile = Object.assign(make("canvas"), { width: side, height: side });
    tile.getContext("2d").drawImage(sheet, -left, -top);
    this.shapes.push(`<image x="${x}" y="${y}" width="${size}" height="${size}" href="${tile.toDataURL()}"/>`);
  }
  // Drawing programs take no alpha in a colour.
  ink(part, colour) {
    const [red, green, blue, alpha] = ((this.known ??= {})[colour] ??= channels(colour));
    return `${part}="rgb(${red},${green},${blue})" ${part}-opacity="${+(alpha * this.globalAlpha).toFixed(3)}"`;
  }
  fill() { this.shapes.push(`<path d="${this.path}" ${this.ink("fill", this.fillStyle)}/>`); }
  stroke() { this.shapes.push(`<path d="${this.path}" ${this.ink("stroke", this.strokeStyle)} stroke-width="${this.lineWidth}"/>`); }
}

// A hidden chart with all but the painted marks.
async function framed(stage, { plot, div, frame }) {
  const keys = plot.legend.map(({ text, colour, symbol }) => ({
    x: [null], y: [null], name: literal(text), mode: symbol === null ? "lines" : "markers",
    line: { color: colour }, marker: { color: colour, symbol },
  }));
  const traces = plot.data.flatMap((trace) => leftToPlotly(trace, true).traces).map((trace) => ({ ...fresh(trace), showlegend: false }));
  const lines = [...wrapped(plot.subtitle), ...wrapped(plot.warning).map((line) => `<b>${line}</b>`)];
  const layout = {
    ...fresh(plot.space ? plot.layout : div.layout), ...SAVED, showlegend: true, legend: { font: { size: keys.length > 20 ? 10 : 13 } }, margin: { t: 70 + 18 * lines.length },
    title: { text: literal(plot.title), subtitle: { text: lines.join("<br>") }, yref: "container", y: 0.96, yanchor: "top" },
  };
  if (plot.space) [layout.xaxis.range, layout.yaxis.range] = structuredClone(stage.views[plot.space] ?? startOf(plot));
  else if (frame.xaxis) for (const axis of ["xaxis", "yaxis"]) layout[axis].autorange = false;
  // The page's font is not in the file, and text measured in it would overflow the legend in any other.
  layout.font.family = "Arial, Helvetica, sans-serif";
  if (layout.scene) layout.xaxis = layout.yaxis = { visible: false };
  await stage.plotly();
  return Plotly.newPlot(make("div"), [...traces, ...keys], layout, { staticPlot: true });
}

async function save(stage, panel, format) {
  const { plot } = panel, chart = await framed(stage, panel), frame = frameOf(stage, panel, chart._fullLayout);
  const svg = await Plotly.toImage(chart, { format: "svg", imageDataOnly: true, ...SAVED }), canvas = make("canvas");
  Plotly.purge(chart);
  const pen = format === "svg" ? new VectorPen() : penFor(canvas, frame, 2), { xaxis, yaxis } = frame;
  pen.globalAlpha = stage.selected ? 0.35 : 1;
  paintEdges(pen, plot.edges, frame, 0.5);
  paintMarkers(pen, plot, frame, stage.selected);
  paintPictures(pen, plot, frame, stage);
  let file;
  if (format === "svg") {
    const box = `x="${xaxis._offset - 6}" y="${yaxis._offset - 6}" width="${xaxis._length + 12}" height="${yaxis._length + 12}"`;
    const paper = `<rect width="100%" height="100%" fill="${stage.paper}"/><clipPath id="marks"><rect ${box}/></clipPath>`;
    const marks = `${paper}<g clip-path="url(#marks)" fill="none">${pen.shapes.join("")}</g>`;
    file = new Blob([svg.replace(/<svg[^>]*>/, (tag) => tag + marks)], { type: "image/svg+xml" });
  } else {
    const words = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
    await words.decode();
    const whole = Object.assign(make("canvas"), { width: canvas.width, height: canvas.height }), page = whole.getContext("2d");
    Object.assign(page, { fillStyle: stage.paper }).fillRect(0, 0, whole.width, whole.height);
    for (const layer of [canvas, words]) page.drawImage(layer, 0, 0, whole.width, whole.height);
    file = await new Promise((done) => whole.toBlob(done));
  }
  const link = Object.assign(make("a"), { href: URL.createObjectURL(file), download: `${fileName(stage, plot)}.${format}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
