"""Every setting of the app: its name in links and lessons, its default, its range and its help."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from l1core.data.arrays import as_option
from l1core.data.catalogue import SHAPES, TABLES
from l1core.data.preparation import TREATMENTS
from l1core.graphs.kinds import KINDS
from l1core.graphs.recipe import Recipe
from l1core.learn.classifiers import CLASSIFIERS

AUTO = "auto"
OWN_DATA = {"upload": "Your file", "drawn": "Your drawing"}
TRUE_LABEL = -2
MAX_POINTS = 100_000
# A list offers no more columns than this.
OFFERED_COLUMNS = 2000
Settings = dict[str, Any]


@dataclass(frozen=True)
class Setting:
    """A choice among ``options``, a number within ``span`` (an int if the ends are), a switch, or text of a ``pattern``.

    With ``pair``, which parses one value, it is a tuple of (row or column, value).
    A number whose default is "auto" may also be that.
    """

    label: str
    help: str
    default: Any
    options: dict[str, str] | None = None
    span: tuple[float, float] | None = None
    pair: Callable[[str], Any] | None = None
    pattern: str = "(?s).*"

    def parse(self, text: str) -> Any:
        """The value that ``text`` stands for; ValueError if there is none."""
        if text == write(self.default):
            return self.default
        if self.span:
            return _number(text, self.span)
        if isinstance(self.default, bool):
            if text in ("0", "1"):
                return text == "1"
        elif self.pair:
            pairs = (pair.split("~") for pair in text.split("_"))
            return tuple((_place(place), self.pair(value)) for place, value in pairs)
        elif (self.options is None or text in self.options) and re.fullmatch(self.pattern, text):
            return text
        raise ValueError(text)


def _number(text: str, span: tuple[float, float]) -> Any:
    number = type(span[0])(text)
    if not span[0] <= number <= span[1]:
        raise ValueError(text)
    return number


def _place(text: str) -> int:
    return _number(text, (0, 10**9))


def _class(text: str) -> int:
    return _number(text, (-1, 9999))


def _treatment(text: str) -> str:
    return as_option("treatment", text, TREATMENTS)


def write(value: Any) -> str:
    if isinstance(value, tuple | list):
        return "_".join(f"{row}~{label}" for row, label in value)
    return str(int(value) if isinstance(value, bool) else value)


GRAPHS = {name: f"{kind.title} graph" for name, kind in KINDS.items()}
_LEARNERS = {name: name for name in CLASSIFIERS} | {
    "propagation": "Label propagation",
    "rls": "Laplacian RLS",
    "blend": "Graph classifier",
    "clustering": "Spectral clustering",
}
_DATA = {key: SHAPES[key].title for key in SHAPES} | {key: TABLES[key].title for key in TABLES} | OWN_DATA
_SWEPT = {
    "lam": "λ",
    "sigma": "σ",
    "k": "k",
    "epsilon": "ε",
    "mu": "μ",
    "noise": "Noise",
    "labels": "Labels a class",
}
_ANY = (1e-300, 1e300)

SETTINGS = {
    # The data
    "data": Setting(
        "Data", "The points that every page works on; upload your own on the Data page.", "objects", _DATA
    ),
    "file": Setting("File", "Which of this browser's files or drawings; it means nothing to any other.", ""),
    "source": Setting(
        "Source",
        "Adjust the current data, upload a file, or draw points with the mouse.",
        "adjust",
        {"adjust": "Adjust", "upload": "Upload", "draw": "Draw"},
    ),
    "brush": Setting("Class", "The class of the next points.", 0, span=(-1, 4)),
    "spray": Setting("Points a dab", "A click makes one dab, and a stroke a row of them.", 12, span=(1, 40)),
    "spread": Setting("Spread", "How far the sprayed points scatter.", 0.25, span=(0.05, 1.0)),
    "size": Setting(
        "Points", "How many points to generate, or to draw from a table.", AUTO, span=(10, MAX_POINTS)
    ),
    "noise": Setting(
        "Noise",
        "For a shape, a multiple of its usual noise; for a table, a share of each column's spread.",
        AUTO,
        span=(0.0, 4.0),
    ),
    "outliers": Setting(
        "Outliers", "The share of points replaced by uniform ones without a class.", 0.0, span=(0.0, 0.5)
    ),
    "seed": Setting("Seed", "The same seed always gives the same points.", 0, span=(0, 9999)),
    "limit": Setting(
        "Most points",
        "A larger file is sampled down to this many rows, by the seed.",
        10_000,
        span=(100, MAX_POINTS),
    ),
    "scale": Setting(
        "Column scaling",
        "Auto leaves numbers alone if they share a unit, and otherwise scales them so that outliers cannot sway it.",
        AUTO,
        {AUTO: "Auto", "none": "None", "robust": "Robust", "common": "One factor", "tfidf": "tf-idf"}
        | {"zscore": "Z-scores", "range": "0 to 1"},
    ),
    "metric": Setting(
        "Metric",
        "How two rows are compared. Auto takes the cosine for text, counts and embeddings.",
        AUTO,
        {AUTO: "Auto", "euclidean": "Euclidean", "cosine": "Cosine"},
    ),
    "columns": Setting(
        "Treatments",
        "The columns that are treated as asked, as (place, treatment) pairs.",
        (),
        pair=_treatment,
    ),
    "column": Setting("Column", "The place of the column whose treatment is on show.", 0, span=(0, 10**9)),
    "projection": Setting(
        "Positions",
        "How wide data is drawn; graphs always use all columns. The shared layout is the automatic graph's, "
        "and stays still while the edges change.",
        "layout",
        {"layout": "Each graph's layout", "shared": "One shared layout", "pca": "PCA", "tsne": "t-SNE"},
    ),
    "colour": Setting(
        "Colour by",
        "Clusters, confidence and errors are those on each picture's own graph.",
        "class",
        pattern=r"given|degree|cluster|confidence|error|(feature|other)-\d+",
    ),
    "turn": Setting("Turn", "The angle, in degrees, from which 3-D data is seen.", 35, span=(0, 180)),
    # The graphs
    "lam": Setting(
        "λ · L1 sparsity",
        "The lasso's penalty: a larger λ leaves each point fewer edges.",
        AUTO,
        span=(1e-4, 1.0),
    ),
    "width": Setting(
        "Gaussian width",
        "Per point, σ follows each point's distance to its tenth neighbour.",
        "local",
        {"local": "Per point", "global": "One for all"},
    ),
    "sigma_factor": Setting(
        "σ · width per point",
        "The Gaussian's width, as a multiple of each point's distance to its tenth neighbour.",
        1.0,
        span=(0.05, 4.0),
    ),
    "sigma": Setting(
        "σ · width", "The Gaussian's width, in the units of the scaled columns.", AUTO, span=_ANY
    ),
    "k": Setting(
        "k · neighbours", "How many nearest points each point picks in a kNN graph.", Recipe.k, span=(1, 100)
    ),
    "epsilon": Setting("ε · radius", "The ε graph joins points that are closer than this.", AUTO, span=_ANY),
    "kernel": Setting(
        "L1 kernel",
        "Linear suits images and other wide data; Gaussian suits few columns.",
        AUTO,
        {AUTO: "Auto", "linear": "Linear", "gaussian": "Gaussian"},
    ),
    "signs": Setting(
        "L1 signs",
        "Whether a neighbour may get a negative weight.",
        AUTO,
        {AUTO: "Auto", "any": "Any sign", "positive": "Non-negative"},
    ),
    "l2": Setting(
        "L1 ridge", "A squared penalty that spreads weight over more neighbours.", AUTO, span=(0.0, 2.0)
    ),
    "weights": Setting(
        "L1 edge weights",
        "How a coefficient w becomes the weight of an edge.",
        AUTO,
        {AUTO: "Auto", "squared": "w²", "abs": "|w|"},
    ),
    "weighted": Setting("Gaussian edge weights", "Off, every edge of a kNN, ε or full graph weighs 1.", True),
    # Compare graphs, and the chosen point
    "left": Setting("Left panel", "The graph in this panel.", "l1", GRAPHS),
    "middle": Setting("Middle panel", "The graph in this panel.", "knn", GRAPHS),
    "right": Setting("Right panel", "The graph in this panel.", "epsilon", GRAPHS),
    "match": Setting(
        "Match edge counts",
        "Set k and ε so that those graphs have about as many edges as the L1 graph.",
        False,
    ),
    "cross": Setting("Cross-class edges", "Draw the edges between two classes in red.", True),
    "only": Setting("Only unique edges", "Hide every edge that another panel has too.", False),
    "point": Setting(
        "Point", "The chosen point's position in the data, counted from 1.", AUTO, span=(1, MAX_POINTS)
    ),
    # Inside the lasso
    "view": Setting(
        "View",
        "Four ways of looking at one point's lasso.",
        "rebuild",
        {"rebuild": "Rebuilt point", "path": "LARS path", "pruning": "Pruning", "race": "Solver race"},
    ),
    "along": Setting(
        "Plot against",
        "The penalty λ falls along the path while the budget t, the weights' L1 norm, rises.",
        "lam",
        {"lam": "λ", "budget": "t"},
    ),
    "rank": Setting(
        "m · singular directions",
        "More directions make the SVD bound tighter, and dearer.",
        20,
        span=(1, 200),
    ),
    "thumbnails": Setting("Thumbnails", "Show image data as pictures.", True),
    # The learners
    "graph": Setting(
        "Graph",
        "The graph to learn on; Auto chooses one, with its own settings, and says why.",
        "l1",
        {AUTO: "Auto"} | GRAPHS,
    ),
    "versus": Setting(
        "Beside", "A second graph to watch on the same timeline.", "none", {"none": "Nothing"} | GRAPHS
    ),
    "clusters": Setting(
        "Clusters",
        "How many clusters to find; at first, the number of classes or, without any, the count found on the automatic graph.",
        AUTO,
        span=(1, 200),
    ),
    "laplacian": Setting(
        "Laplacian",
        "The two normalised Laplacians relax the normalised cut; the plain one, the ratio cut.",
        "symmetric",
        {"symmetric": "Symmetric", "random_walk": "Random walk", "unnormalised": "Plain D − A"},
    ),
    "assign": Setting(
        "Two clusters by",
        "With two clusters, the sign of the second eigenvector can replace k-means.",
        "kmeans",
        {"kmeans": "k-means", "sign": "Split at zero"},
    ),
    "per_class": Setting(
        "Labels a class",
        "How many points of each class are labelled; the rest are hidden from the learner.",
        AUTO,
        span=(0, 50),
    ),
    "draw": Setting("Label seed", "Which points get the labels.", 0, span=(0, 9999)),
    "clicks": Setting(
        "Clicked labels", "Labels given or removed by clicking, as (row, class) pairs.", (), pair=_class
    ),
    "classes": Setting("New classes", "The names of classes that were added, between bars.", ""),
    "pen": Setting(
        "Clicking a point", "What clicking a point in the picture does.", AUTO, span=(TRUE_LABEL, 9999)
    ),
    "method": Setting(
        "Method",
        "The update that is repeated. The first levels the classes' values if they come out flat.",
        AUTO,
        {AUTO: "y ← Py", "harmonic": "y ← Py, plain", "transposed": "y ← Pᵀy", "poisson": "Poisson"},
    ),
    "start": Setting(
        "Start from",
        "The unlabelled points' first values; the limit does not depend on them.",
        "zeros",
        {"zeros": "Zeros", "random": "Random classes", "first": "The first class"},
    ),
    "regions": Setting(
        "Shade decision regions", "Colour the plane by the class that a new point there would get.", True
    ),
    "boundary": Setting(
        "Boundary",
        "A hyperplane, or the curved boundary of a Gaussian kernel.",
        "linear",
        {"linear": "Straight", "gaussian": "Curved (kernel)"},
    ),
    "focus": Setting(
        "Boundary of class",
        "With many classes in many dimensions, one class's boundary is shown at a time.",
        0,
        span=(0, 9999),
    ),
    "mu": Setting(
        "μ · smoothness", "The weight of the graph term at the end of the timeline.", AUTO, span=_ANY
    ),
    "ridge": Setting(
        "γ · ridge weight",
        "The penalty on the size of the hyperplane's weights; not the lasso's λ. The automatic one applies to "
        "the points centred and scaled to length 1, and any other to the points as they are.",
        AUTO,
        span=(1e-6, 10.0),
    ),
    "smoother": Setting(
        "Laplacian",
        "The Laplacian in the graph term.",
        "unnormalised",
        {"unnormalised": "Plain D − A", "symmetric": "Symmetric", "random_walk": "Random walk"},
    ),
    # Explore parameters
    "learner": Setting(
        "Learner",
        "What each graph is used for, and judged by.",
        "propagation",
        _LEARNERS,
    ),
    "sweep": Setting(
        "Sweep",
        "The parameter along the horizontal axis.",
        "own",
        {"own": "λ, k or ε by graph"} | _SWEPT,
    ),
    "against": Setting(
        "And", "A second parameter, which makes a heat map.", "none", {"none": "Nothing"} | _SWEPT
    ),
    "score": Setting(
        "Score",
        "Auto takes the best kind of score that the labels allow.",
        AUTO,
        {
            AUTO: "Auto",
            "accuracy": "Accuracy (true labels)",
            "cv": "Cross-validated",
            "label_free": "Label-free",
        },
    ),
    "values": Setting("Values", "How many values of each parameter to try.", 7, span=(3, 15)),
    "seeds": Setting("Seeds", "How many times to repeat each setting, for the spread.", 3, span=(1, 10)),
    # Presenting
    "lesson": Setting("Lesson", "The lesson whose text is shown.", ""),
    "present": Setting("Present", "Hide the controls that the lesson does not need.", False),
    "step": Setting("Step", "The player's step, from 1; 0 is the last.", 0, span=(0, 10_000)),
}
DEFAULTS: Settings = {name: setting.default for name, setting in SETTINGS.items()}
# A visitor who has yet to change anything meets each learner on data where its idea shows.
OPENINGS: dict[str, Settings] = {
    "rls": {"data": "bands", "per_class": 1, "draw": 1},
    "propagation": {"data": "turntable"},
    "label": {"data": "digits", "per_class": 1},
}

# A row's number names the same point for as long as these settings stay; for a table, whatever the sample.
ROWS_OF = dict.fromkeys(SHAPES, ("data", "size", "seed"))
_UNITS = ("sigma", "epsilon", "mu")
_OF_THE_DATA = (
    *("size", "noise", "outliers", "scale", "metric", "columns", "column", "colour"),
    *("lam", *_UNITS, "clusters", "per_class", "focus", "point", "pen"),
)
# Changing the first makes the others meaningless, so they return to their defaults.
RESETS = {
    "data": (*_OF_THE_DATA, "file", "lesson"),
    "file": _OF_THE_DATA,
    "size": ("point",),
    "limit": ("point",),
    "seed": ("point",),
    **dict.fromkeys(("scale", "metric", "columns"), _UNITS),
    "kernel": ("lam",),
    "boundary": ("mu", "ridge"),
}
