import numpy as np
import pytest

from l1core.learn.blend import classify
from l1core.learn.scores import accuracy, cluster_scores
from l1core.ui import runs
from l1core.ui.lessons import lesson_files, read_lesson
from l1core.ui.scene import Scene


def hidden_accuracy(scene, labels):
    return accuracy(scene.data.y[scene.given < 0], labels[scene.given < 0])


def clustering(scene, graph):
    result = runs.clustering(scene, graph, runs.cluster_count(scene), scene["laplacian"], scene["assign"])
    return cluster_scores(scene.data.y, result.labels).accuracy


def iterations_to_reach_all(scene, graph):
    run = runs.propagation(scene, graph)
    return run.iterations[(run.labels >= 0).all(axis=1)][0]


def gain_over_random_labels(scene, _):
    """How much more twenty answers on the Label page teach than twenty random labels, on average."""
    features, truth = runs.features(scene, runs.chosen_graph(scene)), scene.data.y

    def after(rows):
        given = scene.given.copy()
        given[rows] = truth[rows]
        return classify(features, given)

    asked, rng = [], np.random.default_rng(0)
    for _ in range(20):
        asked += after(asked).label_next(1).tolist()
    drawn = [rng.choice(np.flatnonzero(scene.given < 0), 20, replace=False) for _ in range(8)]
    scores = [accuracy(truth, after(rows).labels) for rows in (asked, *drawn)]
    return scores[0] - np.mean(scores[1:])


MEASURES = {
    "gain_over_random_labels": gain_over_random_labels,
    "clustering": clustering,
    "propagation": lambda scene, graph: hidden_accuracy(scene, runs.propagation(scene, graph).result.labels),
    "iterations_to_reach_all": iterations_to_reach_all,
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
        scene = Scene(lesson.settings | claim.get("with", {}))
        value = MEASURES[claim["measure"]](scene, scene.graph(scene["graph"]))
        assert {"above", "below"} & set(claim)
        assert claim.get("above", -np.inf) < value < claim.get("below", np.inf), claim


HEAD = 'question = "Q"\nmove = ""\nnotice = ""\npage = "compare"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("question = ", "not valid TOML"),
        ('question = "Q"', "it lacks move, notice, page"),
        (HEAD + "[settings]\nlam = 7", "lam=7"),
        (HEAD.replace("compare", "home"), "page=home is not one of"),
        (HEAD.replace('"Q"', "3"), "question must be text"),
        (HEAD + 'title = "T"', "title is not expected"),
        (HEAD + "k = 3", r"belongs under \[settings\]"),
        (HEAD + 'controls = "k"', "controls must be a list"),
        (HEAD + 'controls = [["k"], "kk"]', "no control called .*kk"),
        (HEAD + "settings = 3", "settings must be a table"),
        (HEAD + "[settings]\nclicks = [1, 2]", "clicks cannot be this list"),
        (HEAD.replace("Q", "\xe9"), "must be saved as UTF-8"),
    ],
)
def test_a_faulty_lesson_is_named(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text, encoding="latin-1")
    with pytest.raises(ValueError, match=rf"mine\.toml.*{message}"):
        read_lesson(tmp_path / "mine.toml")


@pytest.mark.parametrize("clicks", ['"0%7E0_49%7E1"', '"0~0_49~1"', "[[0, 0], [49, 1]]"])
def test_a_lesson_takes_clicks_as_a_link_has_them(tmp_path, clicks):
    (tmp_path / "mine.toml").write_text(f'{HEAD}[settings]\nclicks = {clicks}\ncross = "0"')
    settings = read_lesson(tmp_path / "mine.toml").settings
    assert (settings["clicks"], settings["cross"]) == (((0, 0), (49, 1)), False)


def test_a_lesson_without_a_version_is_of_the_first(tmp_path):
    for line, ridge in (("", 0.001), ("v = 2", "auto")):
        (tmp_path / "mine.toml").write_text(f"{HEAD}[settings]\n{line}")
        assert read_lesson(tmp_path / "mine.toml").settings["ridge"] == ridge
