// Copies a link to the clipboard. Only the browser knows its own address and the player's step.
export default function ({ parentElement, data }) {
  const button = parentElement.querySelector("button"), field = parentElement.querySelector("input");
  button.onclick = async () => {
    const query = new URLSearchParams({ ...data, step: window.l1coreStep ?? 0 });
    Object.assign(field, { hidden: false, value: `${location.origin}${location.pathname}?${query}` });
    field.select();
    // The clipboard is missing on plain http; the link is then selected in the field.
    await navigator.clipboard?.writeText(field.value);
    if (navigator.clipboard) field.blur();
    button.textContent = navigator.clipboard ? "Link copied" : "Copy it from here";
    setTimeout(() => (button.textContent = "Copy link"), 2000);
  };
  field.hidden = true;
}
