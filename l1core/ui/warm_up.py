"""Loading the compiled code, or on a first run compiling it, in the order in which a visitor will need it."""

import threading
import time
from importlib import import_module
from typing import Any

# Both are set unless a server has begun to warm up.
_first_screen, _known = threading.Event(), threading.Event()
_first_screen.set()
_known.set()
# Seconds for which the first screen has the machine to itself.
HEAD_START = 3


def start() -> None:
    _first_screen.clear()
    _known.clear()
    threading.Thread(target=_warm_up, daemon=True).start()


def is_compiling() -> bool:
    """Whether the first screen's code is being compiled. This waits until that is known."""
    _known.wait()
    return not _first_screen.is_set()


def wait() -> None:
    _first_screen.wait()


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
        with event.install_listener("numba:compile", Watcher()):
            for side in ("left", "middle", "right"):
                graph = scene.graph(scene[side])
                maps.of(scene, graph)
                scene.diagnostics(graph)
        compiled = _known.is_set()
    finally:
        _first_screen.set()
        _known.set()
    if compiled:
        time.sleep(HEAD_START)
        for other in (scene, scene.with_settings(data="moons")):
            graph = other.graph("l1")
            runs.clustering(other, graph, 2)
            runs.propagation(other, graph)
            runs.rls(other, graph)
            runs.classification(other, graph)
