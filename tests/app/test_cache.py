"""Results are computed once and kept; visitors' data is private, and is dropped when it says."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from cachetools import TTLCache

from l1core._numeric.work import report
from l1core.ui import cache, store
from l1core.ui.store import File, Own, Visitor
from l1core.ui.work import cached


def test_two_callers_share_one_computation():
    calls, both_wait = [], threading.Event()

    def compute():
        calls.append(1)
        both_wait.wait(60)
        return object()

    with cache.job_for("shared", compute) as job, ThreadPoolExecutor() as pool:
        other = pool.submit(cached, "shared", "", compute)
        while job.waiting < 2:
            both_wait.wait(0.01)
        both_wait.set()
        assert other.result() is job.future.result()
    assert calls == [1]


def test_a_result_that_finishes_after_its_page_has_moved_on_is_kept(monkeypatch):
    monkeypatch.setattr(cache, "GRACE", -1)
    begun, left = threading.Event(), threading.Event()

    def compute():
        begun.set()
        left.wait(60)
        return "done"

    with cache.job_for("kept", compute) as job:
        begun.wait(60)
    left.set()
    job.future.result()
    assert cached("kept", "", lambda: "computed again") == "done"


def test_work_that_nobody_waits_for_stops_and_can_be_asked_for_again(monkeypatch):
    monkeypatch.setattr(cache, "GRACE", -1)
    begun, left = threading.Event(), threading.Event()
    with cache.job_for("left", lambda: (begun.set(), left.wait(60), report(0.5))) as job:
        begun.wait(60)
    left.set()
    assert isinstance(job.future.exception(), cache.Abandoned)
    assert cached("left", "", lambda: "anew") == "anew"


@pytest.fixture
def clock(monkeypatch):
    hours = [0]
    entries = TTLCache(10_000, store.HOURS, timer=lambda: hours[0], getsizeof=lambda entry: entry[1])
    monkeypatch.setattr(store, "_entries", entries)
    monkeypatch.setattr(store, "STORE_BYTES", entries.maxsize)
    return hours


def file(size):
    return Own("upload", file=File("a.csv", bytes(size), f"digest{size}"))


def test_own_data_is_private_and_lasts_a_day_from_its_last_use(clock):
    own, me = file(10), Visitor("me")
    me.keep(own)
    assert Visitor("you").own(own.handle) is None
    for clock[0] in (23, 46):
        assert me.own(own.handle) is own
    clock[0] = 71
    store.drop_expired()
    assert store._entries.currsize == 0


def test_the_store_keeps_to_its_caps(clock):
    me, files = Visitor("me"), [file(size) for size in range(7)]
    for own in files:
        me.keep(own)
    assert me.owned("upload") == files[:1:-1]
    me.keep(large := file(9650))
    assert me.owned("upload") == [large]
    with pytest.raises(ValueError, match="more than the app keeps"):
        me.keep(file(20_000))


def test_deleting_a_file_drops_its_results(clock):
    own = file(10)
    cached(((own.key, 1), "graph"), "", lambda: "old")
    Visitor("me").forget(own)
    assert cached(((own.key, 1), "graph"), "", lambda: "new") == "new"
