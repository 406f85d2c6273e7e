"""Loading the compiled code, or on a first run compiling it, in the order in which a visitor will need it."""

import threading
import time
from importlib import import_module
from typing import Any

# Set when the app's modules are imported, when it is known whether code must be compiled, and when the first
# screen's code is ready.
_imported, _known, _ready = threading.Event(), threading.Event(), threading.Event()
# Seconds for which the first screen has the machine to itself.
HEAD_START = 3
_thread: threading.Thread | None = None


def start() -> None:
    global _thread
    _thread = threading.Thread(target=_warm_up, daemon=True)
    _thread.start()


def await_imports() -> None:
    """Two threads that import the same libraries can each find the other's half done."""
    if _thread:
        _imported.wait()


def is_compiling() -> bool:
    """Whether the first screen's code is being compiled. This waits until that is known."""
    return _thread is not None and _known.wait() and not _ready.is_set()


def await_first_screen() -> None:
    _ready.wait()


def _warm_up() -> None:
    from numba.core import event

    class Watcher(event.Listener):
        def on_start(self, _: Any) -> None:
            _known.set()

        def on_end(self, _: Any) -> None:
            pass

    try:
        from l1core.ui import maps, runs
        from l1core.ui.scene import Scene
        from l1core.ui.settings import DEFAULTS

        # Compiling slows every other thread, so all that the first picture needs comes before it.
        import_module("l1core.ui.sidebar")
        scene = Scene(DEFAULTS)
        scene.projected("pca")
        _imported.set()
        with event.install_listener("numba:compile", Watcher()):
            for side in ("left", "middle", "right"):
                graph = scene.graph(scene[side])
                maps.of(scene, graph)
                scene.diagnostics(graph)
        compiled = _known.is_set()
    finally:
        for done in (_imported, _ready, _known):
            done.set()
    if compiled:
        time.sleep(HEAD_START)
        for other in (scene, scene.with_settings(data="moons")):
            graph = other.graph("l1")
            runs.clustering(other, graph, 2)
            runs.propagation(other, graph)
            runs.rls(other, graph)
            runs.classification(other, graph)
