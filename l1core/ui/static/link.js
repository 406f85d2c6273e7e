// Copies a link to the clipboard. Only the browser knows its own address and the player's step.
export default function ({ parentElement, data }) {
  const button = parentElement.querySelector("button"), field = parentElement.querySelector("input");
  button.onclick = () => {
    const query = new URLSearchParams({ ...data, step: new URLSearchParams(location.search).get("step") ?? 0 });
    Object.assign(field, { hidden: false, value: `${location.origin}${location.pathname}?${query}`.replaceAll("%7E", "~") });
    field.select();
    // Unlike navigator.clipboard, this also works on plain http, where a class meets the app.
    const copied = document.execCommand("copy");
    if (copied) field.blur();
    button.textContent = copied ? "Link copied" : "Copy it here";
    setTimeout(() => (button.textContent = "Copy link"), 2000);
  };
  field.hidden = true;
}
