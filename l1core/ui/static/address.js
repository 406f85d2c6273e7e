// Keeps the address bar and the browser's history: each change of the settings is an entry, and Back or Forward
// hands its entry to the server. `visit` names the last such arrival; an answer to an earlier one is ignored.
let visit, answered, written, report;

const [push, replace] = [history.pushState.bind(history), history.replaceState.bind(history)];
const addressOf = (query) => `${location.pathname}?${query}`.replaceAll("%7E", "~").replace(/\?$/, "");

// Streamlit empties the query when it changes page, which would leave entries that stand for the defaults.
history.pushState = (state, title, url) => {
  const path = new URL(url, location).pathname, query = new URLSearchParams(location.search);
  query.delete("step");
  if (path !== location.pathname) push(state, title, query.size ? `${path}?${query}` : path);
};

function arrive() {
  [visit, written] = [String(Math.random()), undefined];
  report({ visit, query: Object.fromEntries(new URLSearchParams(location.search)) });
}
addEventListener("popstate", arrive);

// After sleep the server may have forgotten this tab, and would lose the first thing done in it.
const app = document.querySelector("[data-testid=stApp]");
new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && arrive())
  .observe(app, { attributeFilter: ["data-test-connection-state"] });

// Only the player knows its step.
addEventListener("l1core-step", ({ detail: step }) => {
  const query = new URLSearchParams(location.search);
  if (answered !== visit || step === Number(query.get("step"))) return;
  if (step) query.set("step", step);
  else query.delete("step");
  replace(history.state, "", addressOf(query));
});

export default function ({ data, setStateValue }) {
  report = (arrival) => setStateValue("report", arrival);
  // An unasked new visit is a server that has lost the tab, and must be told where it was.
  const lost = answered !== undefined && data.visit !== answered && data.visit !== visit;
  answered = data.visit;
  visit ??= answered;
  if (lost) arrive();
  if (answered !== visit) return;
  const query = new URLSearchParams(data.query), now = { page: data.page, query: String(query) };
  if (written && written.query !== now.query) {
    const step = new URLSearchParams(location.search).get("step");
    if (step) query.set("step", step);
    (written.page === now.page ? push : replace)({}, "", addressOf(query));
  }
  written = now;
}
