"""How one point came by its edges."""

from dataclasses import replace
from typing import cast

import numpy as np
import streamlit as st

from l1core.figures.lars import path_steps
from l1core.figures.pruning import SOLVER_TITLES, pruning_steps, race_plots
from l1core.figures.rebuild import images_plot, lambda_note, neighbour_plots, weights_plot
from l1core.graphs.explain import edge_path, pruning_trace, rebuild
from l1core.graphs.kinds import KINDS
from l1core.graphs.lasso_graph import LassoGraph
from l1core.lasso.race import race
from l1core.neighbors.search import all_distances
from l1core.ui import controls, in_use, maps, state, text
from l1core.ui.page import begin, choose_point, explain_missing_point, require_points
from l1core.ui.scene import describe
from l1core.ui.selection import under_the_picture
from l1core.ui.stage import chart, player

RACE_SECONDS = 1.5


scene = begin("Inside the lasso", "Click a point to see how the lasso chose its edges.")
require_points(scene)
data, point, view = scene.data, scene.point or 0, scene["view"]

with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.show(scene, "view")
    if view != "race":
        controls.show(scene, "point", width=150)
    if view == "rebuild" and data.image_shape:
        controls.show(scene, "thumbnails")
    elif view == "path":
        controls.show(scene, "along")
    elif view == "pruning" and scene.kernel == "linear":
        controls.show(scene, "rank", width=260)
    elif view == "pruning":
        digits = {"data": "digits", "kernel": "auto"}
        help = "The Gaussian kernel prunes by distance; the SVD bound belongs to the linear kernel."
        st.button("See the SVD bound on the digits", on_click=state.change, kwargs=digits, help=help)

graph = scene.graph("l1")
lasso, key, where = cast(LassoGraph, graph.lasso), (graph.recipe, point), maps.of(scene, graph)
if where.projection == maps.OWN:
    where = replace(where, projection="the L1 graph's layout")
if view != "race":
    explain_missing_point(scene, "this is the first")
    with st.container():
        if graph.empty[point]:
            st.info(
                "This row is empty, so it has nothing to be compared by and gets no edge. Choose another."
            )
            st.stop()
        if reason := lambda_note(lasso, point):
            st.info(reason)

if view == "rebuild":
    rebuilt, rivals, refused = rebuild(lasso, point), {}, []
    for kind in ("knn", "epsilon"):
        try:
            rival = scene.graph(kind)
        except ValueError as error:
            refused.append(
                where.plot([where.truth], f"{KINDS[kind].title} graph", "not built", warning=str(error))
            )
        else:
            rows = rival.affinity[[point]].indices
            distances = all_distances(scene.points, scene.points[[point]])[0, rows]
            rivals[describe(rival)] = rows[np.argsort(distances, kind="stable")]
    plots = neighbour_plots(where, point, describe(graph), lasso, rebuilt, rivals)
    chart([*plots, *refused], "neighbours", above=28, on_click=choose_point)
    pictures = data.image_shape and scene["thumbnails"]
    chart(
        [images_plot(where, point, rebuilt, rivals) if pictures else weights_plot(where, rebuilt)],
        "sum",
        height=14,
    )
    sum_of = {
        "linear": "The sum is of rows standardised to mean 0 and variance 1.",
        "gaussian": "The sum is in the Gaussian kernel's feature space, where every point has length 1.",
    }
    text.notes([f"This is {data.id_name} {data.ids[point]}. {sum_of[lasso.kernel]}"])
elif view == "path":
    path = scene.remember("Following the path", key, lambda: edge_path(lasso, point))
    player(path_steps(where, point, path, scene["along"]), "path", on_click=choose_point)
elif view == "pruning":
    rank = in_use.value(scene, "rank")
    trace = scene.remember("Tracing Castnet", (*key, rank), lambda: pruning_trace(lasso, point, rank))
    player(pruning_steps(where, point, trace), "pruning", on_click=choose_point)
    text.notes(["These are the rounds of the Castnet solver for this point, started from no edges."])
else:
    lanes = scene.remember(
        "Racing the solvers",
        graph.recipe,
        lambda: race(lasso.problem, lasso.lam, RACE_SECONDS),
    )
    chart(race_plots(lanes), "race", above=27)
    table = {
        "Solver": [SOLVER_TITLES[lane.solver] for lane in lanes],
        "Points finished": [f"{lane.finished:,} of {lane.nodes:,}" for lane in lanes],
        "Seconds": [f"{lane.seconds:.3f}" for lane in lanes],
        "Objective differs by": [
            f"{lane.objective_difference:.1g}" if lane.finished else "–" for lane in lanes
        ],
        "Weights differ by": [f"{lane.weight_difference:.1g}" if lane.finished else "–" for lane in lanes],
    }
    text.table(table)
    st.caption(
        f"Each solver has all cores for at most {RACE_SECONDS} s. Differences are the largest from the default's answer."
    )
    if lanes[0].nodes < len(data.y):
        st.caption(
            f"Equal rows are solved once, so the {len(data.y):,} points make {lanes[0].nodes:,} problems."
        )
if view != "race":
    under_the_picture(scene, lambda: maps.positions(where))
