"""Guided lessons: one TOML file each, in the app's own ``lessons`` folder or in that of the working folder."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from l1core.ui.links import read_link
from l1core.ui.server import HOME, PAGES
from l1core.ui.settings import OWN_DATA, SETTINGS, Settings, write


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
        settings, lost = read_link({name: write(value) for name, value in fields.pop("settings", {}).items()})
        lesson = Lesson(path.stem, settings=settings | {"lesson": path.stem}, **fields)
        lost += [name for name in lesson.controls if name not in SETTINGS]
        lost += [f"page={lesson.page}"] * (lesson.page not in PAGES)
        lost += [f"data={settings['data']}"] * (settings["data"] in OWN_DATA)
        if lost:
            raise ValueError(f"unknown or out of range: {', '.join(lost)}")
    except (ValueError, TypeError, AttributeError) as error:
        raise ValueError(f"The lesson {path.name} cannot be used ({error}).") from error
    return lesson


def lesson_files() -> dict[str, Path]:
    return {
        path.stem: path for home in (HOME, Path.cwd()) for path in sorted((home / "lessons").glob("*.toml"))
    }


def lesson_of(settings: Settings) -> Lesson | None:
    """The current lesson, if there is one and its file is sound."""
    try:
        return read_lesson(lesson_files()[settings["lesson"]]) if settings["lesson"] else None
    except (KeyError, ValueError):
        return None
