
// Starts the charts of a saved page. There is no server to tell of a click.
const content = JSON.parse(document.getElementById("content").textContent);
document.querySelectorAll("figure").forEach((parentElement, i) => {
  const chart = content.charts[i], data = { ...chart, rows: chart.rows && { ...content.rows, ...chart.rows } };
  const start = () => mount({ parentElement, data, setStateValue: () => {} });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", start);
  start();
});
