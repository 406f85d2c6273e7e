// Plays a timeline's steps, by its buttons and by the keys, without asking the server.

function pause(stage) {
  stage.timer = clearTimeout(stage.timer);
  stage.root.querySelector(".play").textContent = "Play";
}

async function play(stage, index) {
  stage.root.querySelector(".play").textContent = "Pause";
  const lingers = [index - 1, index + 1].some((other) => stage.steps[other]?.stage !== stage.steps[index]?.stage);
  stage.timer = setTimeout(() => play(stage, stage.index + 1), lingers ? 1600 : 280);
  await show(stage, index);
}

function act(stage, key) {
  const { index, steps } = stage;
  if (key === " ") return stage.timer ? pause(stage) : play(stage, (index + 1) % steps.length);
  pause(stage);
  show(stage, KEYS[key](index));
}

const KEYS = { Home: () => 0, End: () => Infinity, ArrowLeft: (i) => i - 1, ArrowRight: (i) => i + 1, " ": true };
Object.assign(KEYS, { PageUp: KEYS.ArrowLeft, PageDown: KEYS.ArrowRight });

function wirePlayer(stage) {
  for (const button of stage.root.querySelectorAll("[data-key]")) button.onclick = () => act(stage, button.dataset.key);
  stage.root.querySelector(".scrub").oninput = ({ target }) => (pause(stage), show(stage, Number(target.value)));
}

// A control keeps the keys while it is typed in or its list is open, or if it was reached without the mouse.
// Otherwise they are the player's, or a presenter's clicker would go on moving the control last touched.
let pointer = { timeStamp: -Infinity }, reachedByMouse = false;
for (const type of ["pointerdown", "pointerup"]) addEventListener(type, (event) => ((pointer = event), (reachedByMouse = true)), true);
addEventListener("focusin", (event) => (reachedByMouse = event.timeStamp - pointer.timeStamp < 500), true);

function keepsKeys(control) {
  if (control.closest(".l1-stage")) return false;
  if (control.matches("[role=combobox]")) return control.ariaExpanded === "true";
  if (control.matches("input[type=text], input[type=number], textarea")) return !pointer.target?.closest?.("button");
  return control.matches("input, button, summary, [role=slider], [role=radio], [role=option], canvas") && !reachedByMouse;
}

addEventListener("keydown", (event) => {
  if (event.key === "Tab") pointer = { timeStamp: -Infinity };
  const stage = document.querySelector(".l1-stage.timeline")?.stage, { key, target } = event;
  if (!stage?.steps || !KEYS[key] || event.altKey || event.ctrlKey || event.metaKey || keepsKeys(target)) return;
  event.preventDefault();
  event.stopPropagation();
  target.blur();
  act(stage, key);
}, true);
