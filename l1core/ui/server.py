"""Starting the app, and what the server needs besides the pages."""

from collections.abc import Iterable
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse
from starlette.routing import Route
from streamlit import net_util
from streamlit.web import cli

PLOTLY_URL = f"l1core-plotly-{version('plotly')}.js"
LOOPBACK = ("127.0.0.1", "localhost", "::1")

_PACKAGE = Path(__file__).parents[1]
# A wheel carries app.py, the pages and the lessons inside the package; a checkout has them beside it.
HOME = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent


def routes(pages: Iterable[str]) -> list[Route]:
    """Serve Plotly from the installed package, under any base path, so that the app works offline."""

    def plotly(_: Request) -> FileResponse:
        script = str(files("plotly") / "package_data" / "plotly.min.js")
        return FileResponse(script, headers={"Cache-Control": "max-age=31536000, immutable"})

    def page(_: Request) -> HTMLResponse:
        # Told where the server is, a link straight to a page does not first probe for it under that page.
        index = (files("streamlit") / "static" / "index.html").read_text(encoding="utf-8")
        hint = "<script>window.__streamlit = { BACKEND_BASE_URL: new URL('.', location).href }</script>"
        return HTMLResponse(
            index.replace("<head>", f"<head>{hint}", 1), headers={"Cache-Control": "no-cache"}
        )

    return [Route("/{base:path}" + PLOTLY_URL, plotly), *(Route(f"/{name}", page) for name in pages)]


def stay_offline() -> None:
    """Streamlit would ask an outside service for this machine's address, and has no setting against it."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def serve(host: str = "127.0.0.1", port: int = 8501) -> None:
    """Run the app until it is interrupted."""
    flags = [f"--server.address={host}", f"--server.port={port}"]
    if host not in LOOPBACK:  # a class reaches the machine under names that cannot be known here
        flags.append("--server.allowedHosts=*")
    cli.main(["run", str(HOME / "app.py"), *flags], prog_name="l1core")
