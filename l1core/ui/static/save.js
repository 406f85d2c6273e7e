// Saves a panel as SVG or PNG, with its words, its legend and its edges as vectors.

const literal = (text) => make("i", "", text).innerHTML;
const wrapped = (text) => (text.match(/\S.{0,109}(?=\s|$)|\S+/g) ?? []).map(literal);

function fileName(stage, { title }) {
  const page = document.querySelector("[data-testid=stMain] h2")?.textContent ?? "l1core";
  const words = [page, title, ...(stage.timeline ? [`step ${stage.index + 1}`] : [])].join(" ");
  return words.toLowerCase().replaceAll("λ", "lambda").replaceAll("ε", "epsilon").match(/[\p{L}\d]+(\.\d+)?/gu).join("-");
}

function save(stage, { plot, div }, format) {
  const ends = (v, pairs) => Array.from(pairs).flatMap((p, i) => (i % 2 ? [v[p], null] : [v[p]]));
  const edges = plot.edges.map(({ x, y, pairs, colour, width }) =>
    ({ mode: "lines", x: ends(x, pairs), y: ends(y, pairs), line: { color: colour, width } }));
  const traces = [...edges, ...plot.data].map((trace) => ({ ...fresh(trace), showlegend: false }));
  const keys = plot.legend.map(({ text, colour, symbol }) => ({
    x: [null], y: [null], name: literal(text), mode: symbol === null ? "lines" : "markers",
    line: { color: colour }, marker: { color: colour, symbol },
  }));
  const lines = [...wrapped(plot.subtitle), ...wrapped(plot.warning).map((line) => `<b>${line}</b>`)];
  const layout = {
    ...fresh(div.layout), showlegend: true, paper_bgcolor: stage.paper, margin: { t: 70 + 18 * lines.length },
    title: { text: literal(plot.title), subtitle: { text: lines.join("<br>") }, yref: "container", y: 0.96, yanchor: "top" },
  };
  // The page's font is not in the file, and text measured in it would overflow the legend in any other.
  layout.font.family = "Arial, Helvetica, sans-serif";
  if (layout.scene) layout.xaxis = layout.yaxis = { visible: false };
  const size = { width: 1000, height: 700, scale: format === "png" ? 2 : 1 };
  return Plotly.downloadImage({ data: [...traces, ...keys], layout }, { format, filename: fileName(stage, plot), ...size });
}
