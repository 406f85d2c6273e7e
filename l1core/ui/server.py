"""Starting the app, and what the server needs besides the pages."""

import asyncio
import secrets
import sys
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from importlib import import_module
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import net_util

from l1core.ui import warm_up

PAGES = {
    "compare": "Compare graphs",
    "data": "Data",
    "lasso": "Inside the lasso",
    "clustering": "Clustering",
    "rls": "Laplacian RLS",
    "propagation": "Propagation",
    "label": "Label",
    "explore": "Explore",
    "lessons": "Lessons",
}
PLOTLY_URL = f"l1core-plotly-{version('plotly')}.js"
# Plotly loads alongside Streamlit. And told where the server is, a link straight to a page does not first
# probe for it under that page's address.
_HEAD = (
    f'<script type="module" async src="{PLOTLY_URL}"></script>'
    '<script>window.__streamlit = { BACKEND_BASE_URL: new URL(".", location).href }</script>'
)
ROWS_URL = "l1core-rows"
COOKIE = "l1core_visitor"
LOOPBACK = ("127.0.0.1", "localhost", "::1")

_PACKAGE = Path(__file__).parents[1]
# A wheel carries app.py, the pages and the lessons inside the package; a checkout has them beside it.
HOME = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
# What `l1core FILE` opens.
given_file: Path | None = None


def plotly_script() -> bytes:
    return (files("plotly") / "package_data" / "plotly.min.js").read_bytes()


def routes(pages: Iterable[str]) -> list[Route]:
    """Serve Plotly from the installed package, so that the app works offline, and the rows that charts ask about."""

    def plotly(_: Request) -> Response:
        # Compressing it takes longer than sending it. The hint has Chromium compile it off the page's thread.
        headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "identity"}
        return Response(
            b"//# allFunctionsCalledOnLoad\n" + plotly_script(), headers=headers, media_type="text/javascript"
        )

    def page(_: Request) -> HTMLResponse:
        index = (files("streamlit") / "static" / "index.html").read_text(encoding="utf-8")
        return HTMLResponse(
            index.replace("</head>", f"{_HEAD}</head>", 1), headers={"Cache-Control": "no-cache"}
        )

    def rows(request: Request) -> Response:
        from l1core.ui.rows import answer

        return answer(request.path_params["name"], request.path_params["part"])

    return [
        Route("/{base:path}" + PLOTLY_URL, plotly),
        Route("/{base:path}" + ROWS_URL + "/{name}/{part}", rows),
        *(Route(f"/{name}", page) for name in ("", *pages)),
    ]


def recognise_visitors(app: ASGIApp) -> ASGIApp:
    """Middleware that gives each browser a random cookie with its first page. Its own data is kept under it."""

    async def serve_request(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    cookie = f"{COOKIE}={secrets.token_hex(16)}; Path=/; HttpOnly; SameSite=Lax"
                    headers.append("set-cookie", cookie)
            await send(message)

        is_new = scope["type"] == "http" and COOKIE not in Request(scope).cookies
        await app(scope, receive, with_cookie if is_new else send)

    return serve_request


async def _sweep_the_store() -> None:
    """Drop what visitors have left for too long, also while nobody comes."""
    while True:
        await asyncio.sleep(60)
        from l1core.ui.store import drop_expired

        drop_expired()


@asynccontextmanager
async def lifespan(_: Any) -> AsyncIterator[None]:
    warm_up.start()
    sweeper = asyncio.create_task(_sweep_the_store())
    yield
    sweeper.cancel()


def stay_offline() -> None:
    """Streamlit would ask an outside service for this machine's address, and has no setting against it."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]


def serve(
    host: str = "127.0.0.1", port: int = 8501, proxy: str | None = None, file: Path | None = None
) -> None:
    """Run the app until it is interrupted. ``proxy`` is the host name under which a local proxy offers it.

    Every visitor starts with ``file`` open.
    """
    global given_file
    given_file = file
    # Only known names are let in, so that no web page can reach the app by pointing its own name here. But a
    # class reaches the machine under names that cannot be known.
    names = [*LOOPBACK, *filter(None, [proxy])] if host in LOOPBACK else ["*"]
    config = {"server.address": host, "server.port": port, "server.allowedHosts": names}
    if ":" in host:
        config["browser.serverAddress"] = f"[{host}]"
    # Streamlit reads its configuration from beside the launched file.
    sys.argv = [str(HOME / "app.py")]
    sys.path.insert(0, str(HOME))
    import_module("app").app.run(config=config)
