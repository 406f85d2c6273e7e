import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import l1core
from l1core import Cancelled, LabelPropagation, LaplacianRLS, Recipe, SpectralClustering, running
from l1core._numeric import work
from l1core._numeric.work import CELLS_PER_RUN, parallel_map, quick_map, report, split_rows, stage
from l1core.data.catalogue import load
from l1core.data.projection import project
from l1core.learn.iteration import watch_propagation
from l1core.learn.labels import draw_labels
from l1core.learn.propagation import propagate
from l1core.learn.rls import rls_path
from l1core.learn.spectral import spectral_clustering
from l1core.neighbors import screened

DIGITS = load("digits", size=600)
X, FEW = DIGITS.X, draw_labels(DIGITS.y, 3)


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("rows", [1, 15, 16, 17, 100])
def test_runs_cover_each_row_once_in_whole_grains(threads, rows):
    with running(threads=threads):
        runs = split_rows(lambda *run: run, (rows, CELLS_PER_RUN), 16)
    assert [row for run in runs for row in range(*run)] == list(range(rows))
    assert all(start % 16 == 0 for start, _ in runs)


def squares(count):
    with running(threads=2):
        return parallel_map(lambda n: sum(quick_map(np.square, range(n), CELLS_PER_RUN)), range(count))


def test_kept_pools_serve_nested_concurrent_and_failed_callers():
    with running(threads=2), pytest.raises(ZeroDivisionError):
        parallel_map(lambda n: 1 / n, range(9))
    with ThreadPoolExecutor(4) as callers:
        assert list(callers.map(squares, [5] * 20)) == [[0, 0, 1, 5, 14]] * 20


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_does_not_wait_for_its_parents_threads():
    expected = squares(5)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(squares, (5,)).get(60) == expected


def test_stages_and_blocks_nest_and_progress_never_falls():
    whole, part = [], []
    with running(progress=whole.append), stage(1, 3, of=4), running(progress=part.append):
        report(0.5)
        report(0.25)
    assert part == [0, 0.5, 0.5, 1]
    assert whole == [0, 0.25, 0.5, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    "task",
    [
        lambda graph: l1core.knn_graph(X),
        lambda graph: l1core.knn_graph(X[:, 20:24]),
        lambda graph: l1core.epsilon_graph(X[:, 20:24], 1.0, weighted=False),
        lambda graph: graph.link(X[:5]),
        lambda graph: spectral_clustering(graph, 10),
        lambda graph: propagate(graph, FEW),
        lambda graph: watch_propagation(graph, FEW),
        lambda graph: rls_path(X, graph, FEW),
        lambda graph: l1core.sweep(X, DIGITS.y, {"k": [5]}, graphs=["knn"]),
        lambda graph: project(X),
    ],
)
def test_all_long_work_reports_in_the_callers_thread_and_can_be_stopped(task):
    graph, callers, cancel = Recipe("knn").build(X), [], threading.Event()
    with running(progress=lambda _: callers.append(threading.get_ident())):
        callers.clear()
        task(graph)
        assert set(callers) == {threading.get_ident()}
    finished = False
    with pytest.raises(Cancelled), running(cancel=cancel):
        cancel.set()
        task(graph)
        finished = True
    assert not finished


@pytest.fixture
def searchers(monkeypatch):
    """The thread of each run of queries in a search for neighbours."""
    threads, search = [], screened._search
    monkeypatch.setattr(
        screened, "_search", lambda *job: threads.append(threading.get_ident()) or search(*job)
    )
    return threads


def test_a_cancelled_graph_never_begins_its_search(searchers):
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(Cancelled):
        l1core.lasso_graph(X, kernel="gaussian", cancel=cancel)
    assert not searchers


@pytest.mark.parametrize(
    "fit",
    [
        lambda progress: l1core.lasso_graph(X, kernel="gaussian", threads=1, progress=progress),
        lambda progress: SpectralClustering(10, "knn", n_jobs=1).fit(X, progress=progress),
        lambda progress: LabelPropagation("knn", n_jobs=1).fit(X, FEW, progress=progress),
        lambda progress: LaplacianRLS("knn", n_jobs=-999).fit(X, FEW, progress=progress),
        lambda progress: l1core.L1GraphTransformer(kernel="gaussian", n_jobs=1).fit(X, progress=progress),
    ],
)
def test_one_thread_holds_for_searches_and_blas(fit, searchers):
    before, blas = threadpool_info(), set()
    fit(lambda _: blas.update(library.num_threads for library in work._blas()))
    assert (len(set(searchers)), blas) == (1, {1})
    assert threadpool_info()[: len(before)] == before


def test_the_default_thread_count_is_joblibs_which_knows_the_quota():
    code = "import joblib; joblib.cpu_count = lambda: 7; from l1core._numeric import work; print(work.thread_count())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "7\n"


@pytest.mark.parametrize("jobs", [0, 1.5, "all"])
def test_a_bad_thread_count_is_named(jobs):
    with pytest.raises(ValueError, match="n_jobs must be"):
        SpectralClustering(n_jobs=jobs).fit(X)
    with pytest.raises(ValueError, match="threads must be"):
        l1core.lasso_graph(X, threads=jobs)
