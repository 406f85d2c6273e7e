import numpy as np
import pytest

from l1core.learn.scores import accuracy, cluster_scores
from l1core.ui import runs
from l1core.ui.lessons import lesson_files, read_lesson
from l1core.ui.scene import Scene


def hidden_accuracy(scene, labels):
    return accuracy(scene.data.y[scene.given < 0], labels[scene.given < 0])


def clustering(scene, graph):
    result = runs.clustering(scene, graph, runs.cluster_count(scene), scene["laplacian"], scene["assign"])
    return cluster_scores(scene.data.y, result.labels).accuracy


MEASURES = {
    "clustering": clustering,
    "propagation": lambda scene, graph: hidden_accuracy(scene, runs.propagation(scene, graph).result.labels),
    "rls": lambda scene, graph: hidden_accuracy(scene, runs.rls(scene, graph)[-1].labels),
    "plain_rls": lambda scene, graph: hidden_accuracy(scene, runs.rls(scene, graph)[0].labels),
    "within_class": lambda scene, graph: scene.diagnostics(graph).within_class,
    "isolated": lambda scene, graph: len(scene.diagnostics(graph).isolated),
    "edges": lambda scene, graph: scene.diagnostics(graph).edges,
    "minimum_cut_side": lambda scene, graph: np.bincount(runs.splits(scene, graph)["Minimum cut"]).min(),
    "normalised_cut_side": lambda scene, graph: np.bincount(
        runs.splits(scene, graph)["Normalised cut"]
    ).min(),
}


@pytest.mark.parametrize("name", lesson_files())
def test_a_lessons_claims_hold(name):
    lesson = read_lesson(lesson_files()[name])
    assert lesson.claims
    for claim in lesson.claims:
        scene = Scene(lesson.settings | claim.get("with", {}), {})
        value = MEASURES[claim["measure"]](scene, scene.graph(scene["graph"]))
        assert {"above", "below"} & set(claim)
        assert claim.get("above", -np.inf) < value < claim.get("below", np.inf), claim


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question = ", "Invalid value"),
        ('question = "Q"', "missing"),
        ('question = "Q"\nmove = ""\nnotice = ""\npage = "compare"\n[settings]\nlam = 7', "lam=7"),
        ('question = "Q"\nmove = ""\nnotice = ""\npage = "home"', "page=home"),
    ],
)
def test_a_faulty_lesson_is_named(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ValueError, match=rf"mine\.toml.*{message}"):
        read_lesson(tmp_path / "mine.toml")
