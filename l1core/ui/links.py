"""Settings as the query of a link.

The settings' names, values and defaults are the format. Changing one needs a new version, and a migration.
"""

from collections.abc import Mapping

from l1core.graphs.recipe import Recipe
from l1core.ui.settings import DEFAULTS, OWN_DATA, SETTINGS, Settings, write
from l1core.ui.version1 import from_version_1

VERSIONS = ("1", "2", "3")
# Where the defaults of other links differ from today's. A link without a version was typed by hand.
_OLD_DEFAULTS: dict[str | None, Settings] = {
    "1": {"data": "moons", "projection": "pca"},
    "2": {"data": "moons", "projection": "pca"},
    None: {"data": "moons"},
}


def write_link(settings: Settings, *, everything: bool) -> dict[str, str]:
    """The query of a link: the settings that differ from their defaults, or ``everything``."""
    if settings["data"] in OWN_DATA:
        settings = settings | {"clicks": ()}
    query = {name: write(value) for name, value in settings.items() if everything or value != DEFAULTS[name]}
    if _names_units(settings):
        query["scale"] = settings["scale"]
    return {"v": VERSIONS[-1]} | query


def read_link(query: Mapping[str, str]) -> tuple[Settings, list[str]]:
    """The settings in a link's query, over the defaults, and the entries that could not be restored."""
    settings, lost = DEFAULTS | (_OLD_DEFAULTS.get(query.get("v"), {}) if query else {}), []
    for name, text in query.items():
        try:
            if name != "v" or text not in VERSIONS:
                settings[name] = SETTINGS[name].parse(text)
        except (KeyError, ValueError):
            lost.append(f"{name}={text}"[:60])
    if query.get("v") == "1":
        return from_version_1(settings), lost
    if "scale" not in query and _names_units(settings):
        settings["scale"] = "none"
    return settings, lost


def settings_of(query: Mapping[str, str]) -> tuple[Settings, list[str]]:
    """The settings in a link's query, and sentences on what could not be restored."""
    settings, lost = read_link(query)
    notices = []
    if query.get("v", VERSIONS[-1]) not in VERSIONS:
        notices.append(
            "This link comes from another version of l1core, so it may not show what its author saw."
        )
    if lost:
        notices.append(
            f"These parts of the link could not be restored, and have their defaults: {', '.join(lost)}"
        )
    return settings, notices


def _names_units(settings: Settings) -> bool:
    """Whether the library, given these settings and no scaling, would take the columns as they are."""
    named = {name: settings[name] for name in ("kernel", "sigma", "epsilon")}
    return any(Recipe(kind, **named).scale_rule == "none" for kind in ("l1", "epsilon"))
