"""The package as it is installed, and the direction of its imports."""

import ast
import re
import site
import subprocess
import sys
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from tests.browser import ROOT, launched, server, settle

LAYERS = [
    *("_numeric", "data", "neighbors", "linalg", "lasso", "graphs", "learn", "selection", "estimators"),
    *("figures", "ui", "cli", "__main__"),
]
# A path that the docs show, which only passes on a name from the layer above.
FORWARDER = ROOT / "l1core/learn/choose.py"


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (package + alias.name for alias in node.names)


def test_imports_point_one_way():
    for path in set((ROOT / "l1core").rglob("*.py")) - {FORWARDER, ROOT / "l1core/__init__.py"}:
        layer = path.relative_to(ROOT / "l1core").parts[0].removesuffix(".py")
        barred = [f"l1core.{above}." for above in LAYERS[LAYERS.index(layer) + 1 :]]
        if layer != "ui":
            barred.append("streamlit.")
        assert not [name for name in imported_by(path) if f"{name}.".startswith(tuple(barred))], path


def test_every_imported_package_is_declared():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    requirements = [*(ROOT / "requirements.txt").read_text().split(), *extras["dask"], *extras["h5ad"]]
    declared = {re.split("[<>=]", requirement)[0] for requirement in requirements}
    paths = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *(ROOT / "l1core").rglob("*.py")]
    imported = {name.split(".")[0] for path in paths for name in imported_by(path)}
    homes = packages_distributions()
    others = imported - sys.stdlib_module_names - {"l1core"}
    assert {homes[name][0].lower().replace("_", "-") for name in others} == declared


def test_the_package_runs_as_the_command():
    usage = subprocess.check_output([sys.executable, "-m", "l1core", "cluster", "--help"], cwd=ROOT)
    assert usage.startswith(b"usage: l1core cluster")


def test_the_library_loads_neither_streamlit_nor_plotly():
    code = "import sys; from l1core import *; print({'streamlit', 'plotly'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def opens_a_deep_link(command, folder):
    with server(command, folder) as (address, _), launched() as browser:
        page = browser.new_page()
        page.goto(f"{address}/data?lesson=2-epsilon&data=iris")
        settle(page)
        assert page.locator("h2").inner_text().startswith("Why can no single")
        assert page.locator(".subtitle").inner_text().startswith("150 points")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_installed_command_starts_the_app(tmp_path, source):
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True
        )
        (target,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        target = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("not a git checkout")
    home = tmp_path / "env"
    venv.create(home, with_pip=True)
    subprocess.run([home / "bin/pip", "install", "--quiet", "--no-deps", target], check=True)
    # The dependencies are borrowed by path, which does not bring in the editable checkout.
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text(site.getsitepackages()[0])
    found = subprocess.check_output(
        [home / "bin/python", "-c", "import l1core; print(l1core.__file__)"], cwd=home
    )
    assert Path(found.decode()).is_relative_to(home)
    opens_a_deep_link([home / "bin/l1core", "--port"], tmp_path)


def test_streamlit_run_works_too():
    opens_a_deep_link([sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"], ROOT)
