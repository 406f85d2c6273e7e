"""The project file: a ZIP archive of project.json and the visitor's own files, as they were uploaded.

Its fields are the format. Changing one needs a new `FORMAT`, and a migration. The settings are a link's, with its version.
"""

import json
import operator
import zipfile
import zlib
from dataclasses import dataclass, field
from typing import Any

from l1core.data.dataset import DataError
from l1core.data.limits import MAX_POINTS, open_archive
from l1core.ui.files import zipped

FORMAT, SUFFIX, INDEX = 1, ".l1core", "project.json"


@dataclass(frozen=True)
class Project:
    """All that it takes to show a screen again. Rows are counted from 0, in the whole data.

    Attributes
    ----------
    settings : the query of a link.
    files : the names of the data file and of any second file of labels; ``contents`` has their bytes.
    answers : how the file is read, and its columns' roles, as far as the visitor has said.
    strokes : a drawing.
    labels : [row, class] for the labels given to a visitor's own data, with "" where one was taken away.
    classes, confirmed : the classes added to it, and the rows whose doubted label was kept.
    selected, found_by : the selected rows, and the words that found them.
    """

    page: str
    settings: dict[str, str]
    files: list[str] = field(default_factory=list)
    answers: dict[str, Any] = field(default_factory=dict)
    strokes: list[list[Any]] = field(default_factory=list)
    labels: list[list[Any]] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)
    confirmed: list[int] = field(default_factory=list)
    selected: list[int] = field(default_factory=list)
    found_by: str = ""
    contents: list[bytes] = field(default_factory=list)


def write_project(project: Project) -> bytes:
    index = {"format": FORMAT} | {name: value for name, value in vars(project).items() if name != "contents"}
    members = [(f"file-{i + 1}", raw) for i, raw in enumerate(project.contents)]
    return zipped([(INDEX, json.dumps(index).encode()), *members])


def read_project(raw: bytes) -> Project:
    """Read a project file, or raise ValueError that says why not."""
    try:
        archive = open_archive(raw)
        index = json.loads(archive.read(INDEX))
        if (version := operator.index(index.pop("format"))) != FORMAT:
            raise DataError(
                f"This project file has format {version}, and this l1core reads format {FORMAT}; upgrade l1core."
            )
        contents = [archive.read(f"file-{i + 1}") for i in range(len(index["files"]))]
        project = Project(**index, contents=contents)
        _check_types(project)
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError("This is not a project file of l1core, or it is damaged.") from error
    return project


def _check_types(project: Project) -> None:
    labels = dict(map(tuple, project.labels))
    texts = [project.page, project.found_by, *project.files, *project.classes, *labels.values()]
    texts += [*project.settings.values(), *project.answers.keys()]
    rows = [*labels, *project.selected, *project.confirmed]
    if not all(isinstance(text, str) for text in texts) or not all(
        row in range(MAX_POINTS) for row in map(operator.index, rows)
    ):
        raise TypeError("A name is not text, or a row is not a row number.")
