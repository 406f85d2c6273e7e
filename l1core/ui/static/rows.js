// What there is to see of each row: its picture, from one sheet of them all, and its cells. The app fetches these
// from rows.py when they are needed, and a saved page holds them. Users' text only ever goes into textContent.

let rowsInUse;

function takeRows(stage, rows) {
  if (rows && rowsInUse?.address !== rows.address) {
    const image = new Image(), taken = (rowsInUse = { cells: [], ...rows });
    if (rows.pictures) taken.loaded = Object.assign(image, { src: rows.pictures }).decode().then(() => (taken.sheet = image), () => {});
  }
  stage.rows = rows && Object.assign(rowsInUse, { onMaps: rows.onMaps });
  if (!stage.rows?.sheet) stage.rows?.loaded?.then(() => stage.root.isConnected && show(stage, stage.index));
}

function drawPicture(pen, { sheet, side }, row, x, y, size) {
  const across = sheet.width / side;
  pen.imageSmoothingEnabled = side > 16;
  pen.drawImage(sheet, (row % across) * side, Math.floor(row / across) * side, side, side, x, y, size, size);
}

// An element with a row's picture. Until the sheet has come it is empty, but has its size.
function picture({ rows }, row, border = "") {
  const side = rows?.side ?? 1, canvas = Object.assign(make("canvas", "picture"), { width: side, height: side });
  if (rows?.sheet) drawPicture(canvas.getContext("2d"), rows, row, 0, 0, side);
  canvas.style.borderColor = border;
  return canvas;
}

// Rings a row in every panel, and describes it beside the pointer; without a row, stops doing so.
async function hover(stage, row, event) {
  const tip = stage.root.querySelector(".tip"), { rows } = stage, isNew = row !== stage.hovered;
  stage.hovered = row;
  for (const { ring, plot, frame } of stage.seated) {
    ring.hidden = row === undefined || !pointsOf(plot) || !frame?.xaxis;
    if (!ring.hidden) ring.style.translate = frame.place(pointsOf(plot)).map((side) => `${side[row]}px`).join(" ");
  }
  if (isNew) tip.hidden = true;
  if (row === undefined || !rows) return;
  const lines = await (rows.cells[row] ??= fetch(`${rows.address}/${row}`).then((answer) => answer.json(), () => null));
  if (stage.hovered !== row || !lines) return;
  const [heading, ...cells] = lines, list = make("dl");
  list.append(...cells.flatMap(([name, value]) => [make("dt", "", name), make("dd", "", value)]));
  tip.replaceChildren(make("b", "", heading), ...(rows.sheet ? [picture(stage, row)] : []), list);
  tip.hidden = false;
  const beside = (at, size, room) => `${Math.max(4, at + 16 + size > room ? at - 16 - size : at + 16)}px`;
  tip.style.left = beside(event.clientX, tip.offsetWidth, innerWidth);
  tip.style.top = beside(event.clientY, tip.offsetHeight, innerHeight);
}
