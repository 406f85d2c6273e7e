"""Settings as the query of a link.

The settings' names and values are the format. Changing one needs a new `VERSION` and a migration here.
"""

from collections.abc import Mapping

from l1core.ui.settings import DEFAULTS, SETTINGS, Settings, write

VERSION = "1"


def write_link(settings: Settings, *, everything: bool) -> dict[str, str]:
    """The query of a link: the settings that differ from their defaults, or ``everything``."""
    query = {name: write(value) for name, value in settings.items() if everything or value != DEFAULTS[name]}
    return {"v": VERSION} | query if query else {}


def read_link(query: Mapping[str, str]) -> tuple[Settings, list[str]]:
    """The settings in a link's query, over the defaults, and the entries that could not be restored."""
    settings, lost = dict(DEFAULTS), []
    for name, text in query.items():
        try:
            if (name, text) != ("v", VERSION):
                settings[name] = SETTINGS[name].parse(text)
        except (KeyError, ValueError):
            lost.append(f"{name}={text}"[:60])
    return settings, lost
