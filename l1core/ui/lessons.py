"""Guided lessons: one TOML file each, in the app's own ``lessons`` folder or in that of the working folder."""

import tomllib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from l1core.ui.links import read_link
from l1core.ui.server import HOME, PAGES
from l1core.ui.settings import OWN_DATA, SETTINGS, Settings, write

_TEXTS = ("question", "move", "notice", "page")
_KINDS: dict[str, tuple[type, str]] = {
    **dict.fromkeys(_TEXTS, (str, "text in quotation marks")),
    "controls": (list, 'a list of names, such as ["k"]'),
    "settings": (dict, "a table that starts with the line [settings]"),
    "claims": (list, "tables that each start with the line [[claims]]"),
}


@dataclass(frozen=True)
class Lesson:
    """``controls`` names the settings that stay on show when presenting. ``claims`` are for the tests."""

    name: str
    question: str
    move: str
    notice: str
    page: str
    settings: Settings
    controls: list[str] = field(default_factory=list)
    claims: list[dict[str, Any]] = field(default_factory=list)


def read_lesson(path: Path) -> Lesson:
    """Read a lesson, or raise ValueError that names the file and its fault."""
    try:
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        _check(fields)
        settings = _settings(fields.pop("settings", {}))
    except OSError as error:
        fault = f"it cannot be opened ({error.strerror})"
    except UnicodeDecodeError:
        fault = "it must be saved as UTF-8"
    except tomllib.TOMLDecodeError as error:
        fault = f"it is not valid TOML. {error}"
    except ValueError as error:
        fault = str(error)
    else:
        return Lesson(path.stem, settings=settings | {"lesson": path.stem}, **fields)
    raise ValueError(f"The lesson {path.name} cannot be used: {fault}.")


def _check(fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        if name not in _KINDS:
            hint = "it belongs under [settings]" if name in SETTINGS else f"a lesson has {', '.join(_KINDS)}"
            raise ValueError(f"{name} is not expected here; {hint}")
        if not isinstance(value, _KINDS[name][0]):
            raise ValueError(f"{name} must be {_KINDS[name][1]}")
    if missing := [name for name in _TEXTS if name not in fields]:
        raise ValueError(f"it lacks {', '.join(missing)}")
    if fields["page"] not in PAGES:
        raise ValueError(f"page={fields['page']} is not one of {', '.join(PAGES)}")
    if unknown := [str(name) for name in fields.get("controls", []) if str(name) not in SETTINGS]:
        raise ValueError(f"there is no control called {', '.join(unknown)}")


def _settings(table: dict[str, Any]) -> Settings:
    """Read values as a link's, escaped or not. A lesson that names no version is of the first."""
    query = {"v": "1"}
    for name, value in table.items():
        try:
            query[name] = unquote(write(value))
        except (TypeError, ValueError):
            raise ValueError(f"the setting {name} cannot be this list") from None
    settings, lost = read_link(query)
    if lost:
        raise ValueError(f"these settings are unknown or out of range: {', '.join(lost)}")
    if settings["data"] in OWN_DATA:
        raise ValueError(f"data={settings['data']} is a visitor's own, and a lesson needs built-in data")
    return settings


def lesson_files() -> dict[str, Path]:
    return {
        path.stem: path for home in (HOME, Path.cwd()) for path in sorted((home / "lessons").glob("*.toml"))
    }


def lesson_of(settings: Settings) -> Lesson | None:
    """The current lesson, if there is one and its file is sound."""
    try:
        path = lesson_files()[settings["lesson"]] if settings["lesson"] else None
        return _read_once(path, path.stat().st_mtime_ns) if path else None
    except (KeyError, OSError, ValueError):
        return None


@lru_cache(32)
def _read_once(path: Path, _changed_at: int) -> Lesson:
    return read_lesson(path)
