"""Links of version 1 show what they did. version1.json has each picture's title and first figure, as shown then."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from l1core.ui.links import read_link
from tests.app.test_pages import steps, visit

SHOWN = json.loads(Path(__file__).with_name("version1.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("link", SHOWN)
def test_a_link_shows_what_it_did(link):
    page, query = link.split("?")
    plots = steps(visit(page, v=1, **dict(parse_qsl(query))))[-1]["plots"]
    figures = ((plot["title"], re.search(r"[\d,]+ edges|[\d.]+%", plot["subtitle"])) for plot in plots)
    assert [f"{title}: {figure[0]}" for title, figure in figures if figure] == SHOWN[link]


@pytest.mark.parametrize("version", ["1", "2"])
def test_an_old_link_keeps_the_moons_and_pca(version):
    assert read_link({"v": version, "k": "4"})[0]["data"] == "moons"
    assert read_link({"v": version, "data": "digits"})[0]["projection"] == "pca"
    assert read_link({"v": version, "projection": "tsne"})[0]["projection"] == "tsne"
