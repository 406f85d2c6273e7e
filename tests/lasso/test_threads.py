import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from l1core.lasso.threads import CELLS_PER_RUN, Crew


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("rows", [1, 15, 16, 17, 100])
def test_shared_runs_cover_each_row_once_in_whole_grains(threads, rows):
    runs = []
    Crew(threads).share(lambda *run: runs.append(run), (rows, CELLS_PER_RUN), 16)
    assert [row for run in sorted(runs) for row in range(*run)] == list(range(rows))
    assert all(start % 16 == 0 for start, _ in runs)


def squares(count):
    crew = Crew(2)
    return crew.map(lambda n: sum(crew.each(np.square, range(n), CELLS_PER_RUN)), range(count))


def test_kept_pools_serve_nested_concurrent_and_failed_callers():
    with pytest.raises(ZeroDivisionError):
        Crew(2).map(lambda n: 1 / n, range(9))
    with ThreadPoolExecutor(4) as callers:
        assert list(callers.map(squares, [5] * 20)) == [[0, 0, 1, 5, 14]] * 20


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_does_not_wait_for_its_parents_threads():
    expected = squares(5)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(squares, (5,)).get(60) == expected
