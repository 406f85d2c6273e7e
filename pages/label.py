"""Label the rows that teach the most, and take predictions for the rest."""

from functools import partial

import streamlit as st

from l1core.figures.labelling import estimate_plot, labelling_plot
from l1core.learn.blend import classify
from l1core.ui import baseline, controls, labelling, learning, maps, runs, scripts, text
from l1core.ui.cards import cards
from l1core.ui.exports import export_fold, prediction_columns, results_of, rows_table
from l1core.ui.new_rows import new_rows_fold
from l1core.ui.page import begin
from l1core.ui.selection import under_the_picture
from l1core.ui.settings import AUTO
from l1core.ui.stage import chart

scene = begin("Label", "Answer by a click or a key. The rows that would teach the most come first.")
scene = scene.hiding_nothing_of_own().with_settings(graph=AUTO)
graph = runs.chosen_graph(scene)
features = runs.features(scene, graph)
result = runs.classification(scene, graph)
asked = labelling.next_points(scene, result)

picture, questions = st.columns([3, 2], gap="medium")
with questions:
    cards(scene, result, asked, labelling.doubted_points(scene, result), partial(labelling.answer, scene))
with picture:
    plot = labelling_plot(maps.of(scene, graph), scene.named_classes, scene.given, result, asked[:1])
    chart([plot], "label", above=9, on_click=partial(labelling.pick, scene))
with questions:
    text.notes(labelling.bulk_notes(scene))
    if len(estimates := labelling.estimates(scene, result)) > 1:
        chart([estimate_plot(estimates)], "estimates", height=13)

columns = results_of(
    scene, [graph], lambda _: prediction_columns(scene, graph, result.labels) if scene.has_labels else {}
)
under_the_picture(scene, columns)
with st.container(horizontal=True, vertical_alignment="bottom"):
    if scene.own is None:
        controls.show(scene, "per_class", width=150)
    learning.forget_button(scene)
notes = [runs.choice(scene, None).reason] if scene.has_points else []
text.notes([*notes, *result.notes, *learning.label_notes(scene)])

if scene.has_points and (fold := controls.open_fold("Does the graph help?", "baseline")):
    with fold:
        baseline.of_classifier(
            scene, graph, result.labels, lambda shown: classify(features, shown).labels, "blend"
        )
if scene.has_labels:
    new_rows_fold(
        scene,
        lambda X: prediction_columns(scene, graph, runs.extended(scene, graph, X).labels, X),
        (graph.recipe, "blend"),
    )
    code = scripts.classifying(scene, [graph], "classify(node_features(graph), given)")
    export_fold(scene, [graph], code, {"predictions": rows_table(scene, columns, scene.given)})
