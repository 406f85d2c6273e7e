import re
from unittest.mock import patch

import pytest

from l1core.graphs.kinds import KINDS
from l1core.learn.classifiers import CLASSIFIERS
from l1core.ui.lessons import read_lesson
from tests.browser import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def examples(page):
    """Each Python block, with the text block straight after it, or "" if there is none."""
    return re.findall(
        r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", page.read_text(encoding="utf-8"), re.S
    )


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    with patch.dict(KINDS), patch.dict(CLASSIFIERS):  # the examples add to both
        for code, shown in examples(page):
            exec(code, names)
            assert capsys.readouterr().out.split() == shown.split(), code


def test_the_example_lesson_is_sound(tmp_path):
    (tmp_path / "chain.toml").write_text(blocks(ROOT / "docs/app.md", "toml")[0])
    assert read_lesson(tmp_path / "chain.toml").settings["size"] == 300


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
