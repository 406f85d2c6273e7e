"""Putting the screen into a project, opening one, and opening the file that the app was started on."""

import hashlib
import secrets
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import streamlit as st

from l1core.data.limits import check_bytes
from l1core.ui import files, server, state
from l1core.ui.links import settings_of, write_link
from l1core.ui.page import page_file
from l1core.ui.project import SUFFIX, Project, read_project
from l1core.ui.scene import Scene
from l1core.ui.settings import OWN_DATA
from l1core.ui.sketch import drawing_of
from l1core.ui.store import Own, Progress


def project_of(scene: Scene, page: str) -> Project:
    own, progress, selection = scene.own, state.progress(scene), state.selection(scene)
    project = Project(
        page or next(iter(server.PAGES)),
        write_link(scene.settings | {"file": "", "step": 0}, everything=True),
        classes=list(progress.classes),
        confirmed=sorted(progress.confirmed),
        selected=selection.rows.tolist(),
        found_by=selection.words,
    )
    if own is None:
        return project
    project = replace(project, labels=list(map(list, state.tab().visitor.labels(own).items())))
    if own.file is None:
        return replace(project, strokes=list(map(list, own.strokes)))
    names, contents = zip((own.file.name, own.file.raw), *filter(None, [own.file.metadata]), strict=True)
    return replace(project, files=list(names), contents=list(contents), answers=own.answers)


def _own_data(project: Project, handle: str) -> Own:
    """The project's data. Its labels are kept apart from any that the visitor has given to the same file."""
    try:
        if project.files:
            (name, raw), *second = zip(project.files, project.contents, strict=True)
            file = replace(files.new_file(name, raw, *second), answers=project.answers, origin=handle)
            return files.with_data(Own("upload", handle), file)
        return drawing_of(
            Own("drawn", handle), tuple(tuple(map(tuple, stroke)) for stroke in project.strokes)
        )
    except TypeError as error:
        raise ValueError("This project file is damaged: it does not say how to read its data.") from error


def open_project(raw: bytes, handle: str = "") -> str:
    """Load a project, and return its page. If the visitor has data under ``handle``, that and its labels stay."""
    project, visitor, handle = read_project(raw), state.tab().visitor, handle or secrets.token_hex(4)
    settings, notices = settings_of(project.settings)
    is_new = visitor.own(handle) is None
    if settings["data"] in OWN_DATA:
        settings["file"] = handle
        if is_new:
            own = _own_data(project, handle)
            visitor.keep(own)
            visitor.set_labels(
                own, {row: name for row, name in project.labels if own.data and 0 <= row < len(own.data)}
            )
    state.load(settings, notices)
    scene = state.scene()
    if is_new:
        state.keep_progress(scene, Progress(tuple(project.classes), frozenset(project.confirmed)))
    state.select(scene, np.array(project.selected, int), project.found_by)
    return project.page if project.page in server.PAGES else next(iter(server.PAGES))


@cache
def _contents(path: Path) -> tuple[str, bytes]:
    """The name and the bytes of a file, or of an archive of a folder."""
    paths = [one for one in path.rglob("*") if one.is_file()] if path.is_dir() else [path]
    check_bytes(sum(one.stat().st_size for one in paths))
    if not path.is_dir():
        return path.name, path.read_bytes()
    return f"{path.name}.zip", files.zipped(
        (one.relative_to(path).as_posix(), one.read_bytes()) for one in paths
    )


def open_given_file(page: str) -> None:
    """Open the file of ``l1core FILE`` in a tab that has come without settings, or with a link to that file."""
    if server.given_file is None:
        return
    here, (name, raw) = state.tab(), _contents(server.given_file)
    handle, link = hashlib.sha256(bytes(server.given_file)).hexdigest()[:8], state.current()
    own, linked = here.visitor.own(handle), link["file"] == handle
    if not here.untouched and (own or not linked):
        return
    start = ""
    if name.lower().endswith(SUFFIX):
        start = open_project(raw, handle)
    else:
        own = own or Own("upload", handle, file=files.new_file(name, raw))
        assert own.file
        try:
            state.adopt(files.with_data(own, own.file))
        except ValueError:  # The Data page says why, and takes the answer.
            here.visitor.keep(own)
            state.change(source="upload")
            st.session_state["draft"] = handle
            st.switch_page(page_file("data"))
    if linked:
        state.load(link)
    elif start and not page:
        st.switch_page(page_file(start))
