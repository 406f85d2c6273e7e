"""Sweep one or two parameters, and find which graph suits the data."""

from functools import partial

import streamlit as st

from l1core.data.export import rows_csv
from l1core.data.wording import counted
from l1core.figures.sweep import sweep_plots
from l1core.ui import controls, in_use, sweeps, text
from l1core.ui.exports import export_fold
from l1core.ui.page import begin, require_points
from l1core.ui.stage import Click, chart

EXPLAINED = {
    "accuracy": "Accuracy uses the true labels, and so does the choice of the best setting, which flatters it.",
    "cv": "Each given label is hidden in turn, a fifth at a time, and predicted from the others.",
    "label_free": "Stability is the agreement (adjusted Rand index) between the clusters of two samples of the "
    "points. It needs no labels, but stable clusters are not always the ones that you seek.",
}
LEARNERS_SETTINGS = {
    "clustering": ("laplacian",),
    "propagation": ("per_class", "method"),
    "rls": ("per_class", "boundary", "ridge", "smoother"),
}

scene = begin("Explore parameters", "Click a point or a cell to load its settings on every page.")
require_points(scene)
learner = in_use.value(scene, "learner")
with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.show(scene, "learner", "sweep", width=180)
    controls.show(scene, "against", width=125)
    controls.show(scene, "score", width=180)
    if learner == "clustering":
        controls.show(scene, "clusters", width=130)
    if not controls.presenting():
        with st.popover("More", key="more", help="How fine the sweep is, and the learner's own settings."):
            controls.show(scene, "values", "seeds", *LEARNERS_SETTINGS.get(learner, ["per_class"]))

sweep, key, code = sweeps.plan(scene)
trials, whole = sweeps.so_far(sweep, key)
stopped = st.session_state.get("stopped") == key
result = sweep.collect(trials)


def load_clicked(click: Click) -> None:
    if "trace" in click:
        sweeps.load_cell(scene, click["trace"], sweeps.cell_at(sweep, click["trace"], click["at"]))


chart(sweep_plots(result, mark_best=whole), "sweep", above=18, on_click=load_clicked)

if whole:
    best = result.ranking[0]
    verdict, load = st.columns([6, 1], vertical_alignment="center")
    verdict.success(text.said(result.verdict), icon=":material/gavel:")
    load.button(
        "Load the best",
        type="primary",
        width="stretch",
        on_click=sweeps.load_cell,
        args=(scene, best.graph, best.settings),
        help="Use the winning graph, at its starred setting, on every page.",
    )
    spread = f"{counted(sweep.seeds, 'sample')} of the points"
    if sweep.learner != "clustering":
        spread = f"{counted(sweep.seeds, 'draw')} of the labels"
    text.notes(
        [
            EXPLAINED[sweep.score],
            f"The graphs are those of the comparison page; the spread is over {spread}.",
            *sweeps.label_notes(scene, sweep),
        ]
    )
    rows = [
        {"graph": t.graph, **t.settings, "seed": t.seed, sweep.score: t.score, "edges": t.edges}
        for t in result.trials + result.baseline_trials
    ]
    export_fold(scene, [], code, {"sweep": partial(rows_csv, rows)})
else:
    with st.container(horizontal=True, vertical_alignment="center"):
        bar = st.empty()
        switch = {"stopped": None if stopped else key}
        st.button(
            "Resume" if stopped else "Cancel",
            on_click=st.session_state.update,
            kwargs=switch,
            help="What is done so far is kept.",
        )
    if stopped:
        bar.caption("The sweep is stopped.", width="stretch")
    else:
        sweeps.work_a_little(sweep, key, len(trials), bar)
        st.rerun()
