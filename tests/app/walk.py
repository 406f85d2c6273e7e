"""A seeded random walk over real actions in a browser, checked against the library after every step.

python -m tests.app.walk STEPS SEED...
"""

import random
import re
import sys
from urllib.parse import urlparse

import numpy as np
from pytest import approx

from l1core import GraphClassifier, LaplacianRLS, Recipe
from l1core.data.catalogue import add_noise, load
from l1core.data.reader import read_dataset
from l1core.learn.labels import draw_labels
from l1core.learn.propagation import propagate
from l1core.learn.scores import cluster_scores
from l1core.learn.spectral import spectral_clustering
from l1core.selection.choose import choose_graph
from l1core.ui.links import read_link
from l1core.ui.server import PAGES
from l1core.ui.settings import DEFAULTS, RESETS, SETTINGS
from tests import browser as b

FILE = "id,a,b,label\n" + "".join(
    f"p{i},{x:.3f},{y:.3f},{'xy'[i % 2] if i < 6 else ''}\n"
    for i, (x, y) in enumerate(
        np.random.default_rng(0).normal(size=(90, 2)) + 3 * (np.arange(90) % 2)[:, None]
    )
)
DATA = ["Two moons", "Circles", "Iris", "Wine", "Your file"]
VISITED = ["compare", "data", "lasso", "clustering", "rls", "propagation", "label"]
MOVED = {
    "lam", "sigma", "sigma_factor", "k", "epsilon", "l2", "mu", "ridge", "width", "weighted", "kernel", "signs",
    "weights", "left", "middle", "cross", "noise", "seed", "scale", "graph", "versus", "clusters", "laplacian",
    "per_class", "draw", "method", "start", "boundary", "smoother", "pen", "point", "projection",
}  # fmt: skip


class Walk:
    def __init__(self, page, address, seed):
        self.page, self.random, self.own_clicks, self.log = page, random.Random(seed), {}, []
        b.visit(page, f"{address}/data")
        b.upload(page, "mine.csv", FILE.encode())
        b.choose(page, "source", "Adjust")
        self.history = [self.place()]

    def place(self):
        """The page and the settings, as the address bar has them."""
        settings, lost = read_link(b.query(self.page))
        assert not lost
        return urlparse(self.page.url).path.strip("/") or "compare", settings | {"step": 0}

    def step(self):
        moves = [self.move] * 7 + [self.open_page, self.click] * 2
        moves += [self.fold, self.change_data, self.back, self.back, self.reload, self.open_link]
        action, before = self.random.choice(moves), self.place()
        self.log.append(action.__name__)
        try:
            named = action(*before)
            if named is not None:
                self.check_changes(before, named)
            self.check_screen(*self.place())
        except Exception as error:
            error.add_note(f"At {self.page.url} after {self.log[-12:]}")
            raise

    # Each action returns the settings that it may change, or None if it has checked where it leads.

    def move(self, _, settings, among=MOVED):
        shown = b.controls(self.page)
        if not among & set(shown):
            return set()
        name = self.random.choice(sorted(among & set(shown)))
        self.log.append(name)
        box = b.control(self.page, name)
        if box.locator("input:disabled").count():
            return set()
        if box.get_by_role("slider").count():
            box.get_by_role("slider").focus()
            key = self.random.choice(["ArrowLeft", "ArrowRight"])
            for _ in range(self.random.randint(1, 4)):
                self.page.keyboard.press(key)
        elif isinstance(shown[name], bool):
            box.locator("label").first.click()
        elif name == "pen":
            b.choose(
                self.page,
                name,
                self.random.choice(["removes its label", f"labels it {self.data(settings).classes[0]}"]),
            )
        elif SETTINGS[name].options:
            texts = [text for text in SETTINGS[name].options.values() if name != "graph" or text != "Auto"]
            b.choose(self.page, name, self.random.choice(texts))
        else:
            box.get_by_role("spinbutton").fill(str(self.random.randint(2, 6)))
            self.page.keyboard.press("Enter")
        b.settle(self.page)
        return {name}

    def fold(self, page, settings):
        if page in ("rls", "propagation") and self.random.random() < 0.6:
            b.press(self.page, re.compile("^More$"))
            self.check_screen(*self.place())
            inner = set(b.controls(self.page)) & {"ridge", "smoother", "start", "draw"}
            named = self.move(page, settings, inner) if self.random.random() < 0.5 else set()
            self.page.locator("h2").click()
        else:
            self.page.get_by_text("Predict new rows" if page == "label" else "More graph settings").click()
            named = set()
        b.settle(self.page)
        return named

    def change_data(self, *_):
        b.choose(self.page, "data", self.random.choice(DATA))
        return {"data"}

    def open_page(self, *_):
        b.open_page(self.page, PAGES[self.random.choice(VISITED)])
        return {"page"}

    def click(self, page, settings):
        data = self.data(settings)
        on_a_map = page in ("compare", "propagation") or (page == "rls" and data.X.shape[1] == 2)
        if not on_a_map or self.page.get_by_test_id("stAlertContentError").count():
            return set()
        self.page.locator(".plot").first.scroll_into_view_if_needed()
        places = np.array(b.position_of(self.page, None))
        gaps = np.linalg.norm(places[:, None] - places, axis=2) + 99 * np.eye(len(places))
        row = int(self.random.choice(np.argsort(-gaps.min(axis=1))[:20]))
        b.click_at(self.page, *places[row])
        now = self.place()[1]
        if page == "compare":
            assert now["point"] == row + 1
            return {"point"}
        usual = 0 if settings["data"] == "upload" else int(data.y[row])
        given = usual if settings["pen"] == "auto" else settings["pen"]
        if settings["data"] == "upload":
            self.own_clicks[row] = given
            return set()
        assert dict(now["clicks"]) == dict(settings["clicks"]) | {row: given}
        return {"clicks"}

    def back(self, *_):
        if len(self.history) > 1:
            self.history.pop()
            self.page.go_back()
            b.settle(self.page)
        assert self.place() == self.history[-1]

    def reload(self, *before):
        step = self.page.locator(".l1-stage.timeline .count").all_inner_texts()
        self.page.reload()
        b.settle(self.page)
        assert (self.place(), self.page.locator(".l1-stage.timeline .count").all_inner_texts()) == (
            before,
            step,
        )

    def open_link(self, *before):
        b.press(self.page, "Copy link")
        other = self.page.context.new_page()
        b.visit(other, self.page.get_by_label("Link", exact=True).input_value())
        assert (b.titles(other), b.subtitles(other)) == (b.titles(self.page), b.subtitles(self.page))
        assert b.controls(other).items() <= b.controls(self.page).items()
        other.close()
        return set()

    def check_changes(self, before, named):
        (old_page, old), (page, new) = before, self.place()
        assert page == old_page or "page" in named
        reset = {name for changed in named for name in RESETS.get(changed, ())}
        if named & {"data", "seed"}:
            named = named | {"clicks", "file"}
        for name in (name for name in new if new[name] != old[name] and name not in named):
            assert name in reset and new[name] == DEFAULTS[name], (
                f"{name} changed from {old[name]} to {new[name]}"
            )
        # A slider that is moved several stops may leave an entry for each, so Back is followed from here anew.
        if self.place() != before:
            self.history = [*self.history, self.place()] if self.is_one_entry(named) else [self.place()]

    def is_one_entry(self, named):
        return not named & {"lam", "sigma", "sigma_factor", "k", "epsilon", "l2", "mu", "ridge", "noise"}

    def data(self, settings):
        if settings["data"] != "upload":
            options = {name: settings[name] for name in ("noise", "seed") if settings[name] != "auto"}
            return load(settings["data"], **options)
        data = read_dataset(FILE.encode())
        if settings["noise"] != "auto":
            data.X[:] = add_noise(data.X, settings["noise"], settings["seed"])
        return data

    def check_screen(self, page, settings):
        shown, data = b.controls(self.page), self.data(settings)
        for name in set(shown) & set(SETTINGS) - {"pen", "assign", "regions", "focus", "column", "colour"}:
            value, options = settings[name], SETTINGS[name].options
            if options or isinstance(value, bool):
                assert shown[name] == (options[value] if options else value), name
            elif value != "auto":
                assert float(shown[name].replace(",", "")) == approx(value, rel=0.006), name
            elif name != "point":
                assert "(auto)" in b.control(self.page, name).inner_text(), name
        assert not self.page.get_by_test_id("stAlertContentError").count()

        def graph(kind):
            if settings["width"] == "local":
                width = {"sigma_factor": settings["sigma_factor"]}
            else:
                width = {
                    "sigma": float(shown["sigma"].replace(",", ""))
                    if settings["sigma"] == "auto"
                    else settings["sigma"]
                }
            names = ("lam", "kernel", "l2", "weights", "k", "epsilon", "weighted", "scale")
            positive = {"auto": "auto", "any": False, "positive": True}[settings["signs"]]
            return Recipe(kind, positive=positive, **width, **{name: settings[name] for name in names}).build(
                data.X
            )

        subtitles = b.subtitles(self.page)
        if page == "compare":
            for side, subtitle in zip(("left", "middle", "right"), subtitles, strict=False):
                assert subtitle.startswith(f"{graph(settings[side]).affinity.nnz // 2:,} edge")
        elif page == "lasso":
            lasso, point = graph("l1"), 0 if settings["point"] == "auto" else settings["point"] - 1
            assert subtitles[0].startswith(f"{lasso.affinity[[point]].nnz:,} edge")
            assert float(shown["lam"]) == approx(lasso.lasso.recipe.lam, rel=0.006)
        elif page == "label":
            given = self.given(settings, data)
            hidden, title = (given < 0) & (data.y >= 0), b.titles(self.page)[0]
            assert title.startswith(f"{(given >= 0).sum()} label")
            if hidden.any():
                model = GraphClassifier(choose_graph(data.X, scale=settings["scale"]).recipe).fit(
                    data.X, given
                )
                assert f"{np.mean(model.transduction_[hidden] == data.y[hidden]):.1%}" in subtitles[0]
        elif page != "data":
            kinds = [settings["graph"]] + ([] if settings["versus"] == "none" else [settings["versus"]])
            for kind, subtitle in zip(kinds, subtitles, strict=False):
                words = self.expected(page, settings, data, graph(kind))
                assert words in subtitle + self.page.locator(".formula").inner_text(), (words, subtitles)

    def given(self, settings, data):
        if settings["data"] == "upload":
            given, clicks = data.y.copy(), self.own_clicks
        else:
            count = 3 if settings["per_class"] == "auto" else settings["per_class"]
            given, clicks = draw_labels(data.y, count, settings["draw"]), dict(settings["clicks"])
        given[list(clicks)] = list(clicks.values())
        return given

    def expected(self, page, settings, data, graph):
        """Some words that the page must show for this graph."""
        if page == "clustering":
            k = len(data.classes) if settings["clusters"] == "auto" else settings["clusters"]
            labels = spectral_clustering(graph, k, laplacian=settings["laplacian"]).labels
            return f"accuracy {cluster_scores(data.y, labels).accuracy:.1%}"
        given = self.given(settings, data)
        if page == "rls":
            options = {"laplacian": settings["smoother"], "kernel": settings["boundary"]}
            result = (
                LaplacianRLS(graph.recipe, mu=settings["mu"], ridge=settings["ridge"], **options)
                .fit(data.X, given)
                .result_
            )
        else:
            result = propagate(graph, given, settings["method"])
        hidden = (given < 0) & (data.y >= 0)
        if hidden.any():
            return f"{np.mean(result.labels[hidden] == data.y[hidden]):.1%} of the hidden"
        return f"{result.loss:.2g} + {result.penalty:.2g}" if page == "rls" else f"l = {(given >= 0).sum()} "


if __name__ == "__main__":
    with b.server() as (address, _), b.launched() as browser:
        for seed in map(int, sys.argv[2:]):
            walk = Walk(browser.new_context(viewport=b.WINDOW).new_page(), address, seed)
            for _ in range(int(sys.argv[1])):
                walk.step()
            print(f"Seed {seed}: {sys.argv[1]} steps were right.", flush=True)
