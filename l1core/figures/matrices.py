"""Matrices as pictures."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from l1core.figures import style
from l1core.figures.plot import Key, Plot
from l1core.learn.scores import ClusterScores

CELLS = 100
SIGN_KEYS = Key("negative entry", style.BLUE, "■", 1), Key("positive entry", style.ORANGE, "■", 1)
# Each hue fades on its own side of zero, so that a small entry never takes the other sign's colour.
SIGN_SCALE = (
    (0, style.BLUE),
    (0.495, style.faded(style.BLUE, 0.1)),
    (0.5, style.faded(style.GREY, 0.07)),
    (0.505, style.faded(style.ORANGE, 0.1)),
    (1, style.ORANGE),
)


def matrix_plot(matrix: sparse.csr_matrix, order: np.ndarray, title: str, subtitle: str) -> Plot:
    """A square matrix with rows and columns in ``order``. A cell that covers many entries shows their sum."""
    n, side = len(order), min(len(order), CELLS)
    pool = sparse.csr_matrix((np.ones(n), (np.arange(n) * side // n, order)), shape=(side, n))
    diagonal = sparse.diags(matrix.diagonal())
    cells = (pool @ (matrix - diagonal) @ pool.T).toarray()
    reach = float(np.quantile(np.abs(cells[cells != 0]), 0.9)) if cells.any() else 1.0
    # A Laplacian's diagonal would cancel the entries beside it, so it is shown alone.
    if diagonal.count_nonzero():
        np.fill_diagonal(cells, pool @ matrix.diagonal())
    trace = {
        "type": "heatmap",
        "z": cells.astype(np.float32),
        "colorscale": SIGN_SCALE,
        "zmin": -reach,
        "zmax": reach,
        "showscale": False,
        "hovertemplate": "%{z:.3g}<extra></extra>",
    }
    hidden = {"visible": False, "constrain": "domain"}
    layout = style.layout(hidden, hidden | {"scaleanchor": "x", "autorange": "reversed"})
    if n >= 1.5 * side:
        subtitle += f" · a cell sums about {n / side:.0f} rows"
    return Plot([trace], layout, title, subtitle, SIGN_KEYS if cells.min() < 0 else SIGN_KEYS[1:])


def confusion_plot(scores: ClusterScores, classes: Sequence[str]) -> Plot:
    """Classes against clusters, with the clusters in the order of the classes that they match."""
    order = np.argsort(np.where(scores.matching < 0, len(classes), scores.matching), kind="stable")
    counts = scores.confusion[:, order]
    trace = {
        "type": "heatmap",
        "z": counts,
        "colorscale": style.SEQUENTIAL,
        "zmin": 0,
        "colorbar": style.colour_bar("points"),
        "hovertemplate": "%{z} points<extra></extra>",
        "xgap": 1,
        "ygap": 1,
    } | ({"texttemplate": "%{z}", "textfont": {"color": style.INK}} if max(counts.shape) <= 12 else {})
    plain = {"showgrid": False, "zeroline": False}
    names = [style.literal(name[:20]) for name in classes[: len(counts)]]
    x = style.axis("cluster", tickvals=list(range(len(order))), ticktext=[str(c + 1) for c in order], **plain)
    y = style.axis(
        "true class",
        tickvals=list(range(len(names))),
        ticktext=names,
        autorange="reversed",
        automargin=True,
        **plain,
    )
    return Plot([trace], style.layout(x, y, 80), "Confusion matrix", "uses the true labels")
