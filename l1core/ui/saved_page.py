"""A page as one HTML file that needs neither Python nor a network."""

import json
import tomllib
from collections.abc import Sequence
from html import escape
from typing import Any

from l1core.ui.rows import Rows
from l1core.ui.server import HOME, plotly_script
from l1core.ui.stage import stage_script, static
from l1core.ui.transcript import Part

_POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:"
_COLOURS = {
    "primary": "primaryColor",
    "link": "linkColor",
    "text": "textColor",
    "background": "backgroundColor",
    "secondary-background": "secondaryBackgroundColor",
}


def saved_page(title: str, parts: Sequence[Part], rows: Rows | None) -> bytes:
    """The page's words, tables and charts in their order. ``rows`` is what its charts show on hovering."""
    # The rows' address on the server stays out of a file that may be published.
    charts = [
        part | {"rows": part["rows"] and {"onMaps": part["rows"]["onMaps"]}}
        for part in parts
        if isinstance(part, dict)
    ]
    body = "\n".join(
        part if isinstance(part, str) else f"<figure>{static('stage.html')}</figure>" for part in parts
    )
    described = rows.embedded() if rows and any(chart["rows"] for chart in charts) else None
    # Without a "<", no user's text can close the script.
    content = json.dumps({"charts": charts, "rows": described}).replace("<", "\\u003c")
    styles = "".join(map(static, ("app.css", "stage.css", "saved.css")))
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{escape(title)}</title>
<style>{_theme()}{styles}</style>
<main>{body}</main>
<script type="application/json" id="content">{content}</script>
<script>{plotly_script().decode()}</script>
<script type="module">{stage_script()}{static("saved.js")}</script>
</html>
""".encode()


def _theme() -> str:
    """The app's colours, light and dark, under the names that Streamlit gives them."""
    theme = tomllib.loads((HOME / ".streamlit" / "config.toml").read_text(encoding="utf-8"))["theme"]

    def root(colours: dict[str, Any]) -> str:
        return (
            f":root {{ {' '.join(f'--st-{name}-color: {colours[key]};' for name, key in _COLOURS.items())} }}"
        )

    return f"{root(theme['light'])} @media (prefers-color-scheme: dark) {{ {root(theme['dark'])} }}\n"
