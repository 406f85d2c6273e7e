// Shows the first row that has no answer yet, and sends its answer. It moves on at once, without the server, so
// that each of several quick keys goes to the row that was on the screen.
function showNext(root) {
  const answered = new Set(root.pending.filter(({ kind }) => kind !== "undo").map(({ row }) => row));
  const cards = [...root.querySelectorAll("[data-row]")];
  for (const card of cards) card.hidden = answered.has(Number(card.dataset.row));
  root.current = cards.find((card) => !card.hidden && card.matches(".card"));
  for (const card of cards) card.classList.toggle("current", card === root.current);
}

function answer(root, event, card = root.current) {
  if (event.kind !== "undo" && !card) return;
  root.send({ ...event, row: Number(card?.dataset.row) });
  showNext(root);
}

addEventListener("keydown", ({ key, target, altKey, ctrlKey, metaKey, repeat }) => {
  const typing = target.matches("input[type=text], input[type=number], textarea, [role=combobox]");
  if (!(typing || altKey || ctrlKey || metaKey || repeat))
    document.querySelector(`.l1-cards [data-key="${CSS.escape(key.toLowerCase())}"]`)?.click();
});

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".l1-cards"), form = root.querySelector("form");
  root.send = reporter(root, data, setStateValue);
  // A button that is replaced between press and release would lose its click.
  for (const [name, html] of Object.entries(data.parts)) {
    const part = root.querySelector(`.${name}`);
    if (part.html !== html) part.innerHTML = part.html = html;
  }
  root.onclick = ({ target }) => {
    const button = target.closest("button[data-kind]");
    if (button) answer(root, { kind: button.dataset.kind, name: button.dataset.name }, button.closest("[data-row]") ?? undefined);
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    answer(root, { kind: "label", name: form.elements.name.value });
    form.reset();
    form.elements.name.blur();
  };
  showNext(root);
}
