"""Sweep one or two parameters, and find which graph suits the data."""

from functools import partial

import streamlit as st

from l1core.data.export import rows_csv
from l1core.figures.sweep import sweep_plots
from l1core.ui import controls, sweeps, text
from l1core.ui.exports import export_fold
from l1core.ui.page import begin
from l1core.ui.stage import chart

EXPLAINED = {
    "accuracy": "Accuracy uses the true labels, and so does the choice of the best setting, which flatters it.",
    "cv": "Each given label is hidden in turn, a fifth at a time, and predicted from the others.",
    "label_free": "Stability is the agreement (adjusted Rand index) between the clusters of two samples of the "
    "points. It needs no labels, but stable clusters are not always the ones that you seek.",
}

scene = begin("Explore parameters", "Click a point or a cell to load its settings on every page.")
with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.select("learner", disabled=not scene.data.classes or scene["score"] == "label_free", width=190)
    controls.select("sweep", width=200)
    controls.select("against", width=135)
    controls.select("score", width=190)
    if controls.shown("values", "seeds", "per_class"):
        with st.popover("More", help="How fine the sweep is, and how many labels the learner gets."):
            controls.number("values")
            controls.number("seeds")
            if scene.data.classes and scene.per_class is not None:
                controls.number("per_class", scene.per_class)

sweep, key, code = sweeps.plan(scene)
done, total = sweeps.done_so_far(key), len(sweep.jobs)
stopped = st.session_state.get("stopped") == key
result = sweep.collect([trial for trials in done.values() for trial in trials])
chart(
    sweep_plots(result),
    "sweep",
    above=17,
    on_click=lambda click: sweeps.load_cell(sweep, click["trace"], click["at"]),
)

if len(done) == total:
    st.success(result.verdict, icon=":material/gavel:")
    spread = "samples of the points" if sweep.learner == "clustering" else "draws of the labels"
    text.notes(
        [
            EXPLAINED[sweep.score],
            f"The graphs are those of the comparison page; the spread is over {sweep.seeds} {spread}.",
        ]
    )
    rows = [
        {"graph": t.graph, **t.settings, "seed": t.seed, sweep.score: t.score, "edges": t.edges}
        for t in result.trials
    ]
    export_fold(scene, [], code, {"sweep": partial(rows_csv, rows)})
else:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(len(done) / total)
        switch = {"stopped": None if stopped else key}
        st.button(
            "Resume" if stopped else "Cancel",
            on_click=st.session_state.update,
            kwargs=switch,
            help="What is done so far is kept.",
        )
    if not stopped:
        sweeps.work_a_little(sweep, key)
        st.rerun()
