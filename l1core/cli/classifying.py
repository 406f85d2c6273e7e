"""What ``propagate`` does once it has a graph: the classes, how sure they are, and advice on the labels."""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np

from l1core.data.dataset import Dataset
from l1core.data.export import class_names
from l1core.data.wording import counted, listing
from l1core.graphs.graph import Graph
from l1core.learn.baseline import compare_with_baseline, logistic_baseline
from l1core.learn.blend import Classification, blend
from l1core.learn.blend.classification import CalibratedPrediction
from l1core.learn.classifiers import CLASSIFIERS
from l1core.learn.labels import encode_labels
from l1core.learn.propagation import Prediction
from l1core.learn.rls import laplacian_rls, preparation_for
from l1core.learn.scores import accuracy
from l1core.selection.cross_validation import cross_val_predict, deal_folds

# Chances are written with so many decimals.
DECIMALS = 4


def classify_file(
    args: argparse.Namespace, data: Dataset, graph: Graph, new: Dataset | None
) -> tuple[dict[str, Any], list[str]]:
    """Return the columns of results, for the ``new`` rows if there are any, and sentences for the user."""
    fit, predict_new = _method(args, data, graph)
    result = fit(data.y)
    # Whichever method names the classes, only the blend's chances are calibrated.
    judge = result if isinstance(result, Classification) else blend(graph, data.y)
    labels = np.where(judge.given, data.y, result.labels)
    confidence = _chances(judge, labels)
    sentences = list(result.notes)
    if len(judge.classes) > 1 and not judge.given.all():
        expected = np.nan_to_num(confidence[~judge.given]).mean()
        sentences.append(f"About {min(expected, 0.99):.0%} of the unlabelled rows are likely to be right.")
    if len(judge.doubted):
        sentences.append(
            f"{counted(len(judge.doubted), 'label')} may be wrong (see --doubt): {listing(data.ids[judge.doubted].tolist())}."
        )
    if args.baseline:
        sentences.append(_against_baseline(args.method, fit, graph, data.y))

    if new is not None:
        links, points = graph.place(new.X)
        extended = judge.extend(links, points)
        labels = extended.labels if result is judge else predict_new(result, labels, new.X, links)
        columns = {"prediction": class_names(data.classes, labels), "confidence": _chances(extended, labels)}
        return columns, sentences

    columns = {
        "label": class_names(data.classes, data.y),
        "prediction": class_names(data.classes, labels),
        "confidence": confidence,
    }
    if args.next:
        rows = judge.label_next(args.next)
        columns["label next"] = np.full(len(data), "", dtype=object)
        columns["label next"][rows] = range(1, len(rows) + 1)
        sentences.append(
            f"Label next: {listing(data.ids[rows].tolist())}." if len(rows) else "Every row has a label."
        )
    if args.doubt:
        columns["doubt"] = judge.doubt.round(DECIMALS)
        columns["alternative"] = class_names(data.classes, judge.alternative)
    return columns, sentences


def _method(
    args: argparse.Namespace, data: Dataset, graph: Graph
) -> tuple[Callable[[np.ndarray], Any], Callable[..., np.ndarray]]:
    """Return a function from labels to the method's result, and one that gives the classes of new rows."""
    if args.method != "rls":
        return lambda y: CLASSIFIERS[args.method](graph, y), _by_neighbours
    if graph.preparation is None:
        raise ValueError(f"--method rls needs features, but {data.name} is a graph; choose another method.")
    preparation = preparation_for(graph.preparation, metric=args.metric or "auto")
    points = preparation(data.X)
    return (
        lambda y: laplacian_rls(points, graph, y),
        lambda result, labels, X, links: result.classify(result.decision(preparation(X))),
    )


def _by_neighbours(result: Any, labels: np.ndarray, X: Any, links: Any) -> np.ndarray:
    """Classify new rows by the result's own rule, or by their neighbours' ``labels`` if it has none."""
    if hasattr(result, "extend"):
        return result.extend(links).labels
    classes, Y = encode_labels(labels, len(labels))
    return Prediction(classes, links @ Y).labels


def _chances(judge: CalibratedPrediction, labels: np.ndarray) -> np.ndarray:
    return judge.chance_of(labels).round(DECIMALS)


def _against_baseline(method: str, fit: Callable[[np.ndarray], Any], graph: Graph, y: np.ndarray) -> str:
    """Cross-validate the method and logistic regression on the given labels, and say which did better."""
    fold = deal_folds(y, seed=0)
    if graph.points is None or fold.max() < 1 or len(set(y[y >= 0])) < 2:
        raise ValueError("--baseline needs a table of features, two classes, and two labels in one of them.")
    ours = cross_val_predict(lambda shown: fit(shown).labels, y, fold)
    plain = cross_val_predict(lambda shown: logistic_baseline(graph.points, shown), y, fold)
    # The standard error of the difference comes from the labels that only one of the two gets right.
    spread = np.sqrt(np.sum((ours == y) != (plain == y))) / np.sum(fold >= 0)
    verdict = compare_with_baseline(
        f"the method {method!r}", accuracy(y, ours), "logistic regression", accuracy(y, plain), spread
    )
    return f"Cross-validated on the {counted(int(np.sum(fold >= 0)), 'label')}. {verdict}"
