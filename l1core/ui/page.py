"""What pages are made of: the scene, a heading, and moving between pages."""

from typing import Any

import streamlit as st

from l1core.ui import state
from l1core.ui.controls import presenting
from l1core.ui.lessons import Lesson, lesson_files, lesson_of, read_lesson
from l1core.ui.scene import Scene
from l1core.ui.server import HOME
from l1core.ui.settings import AUTO
from l1core.ui.text import said


def page_file(page: str) -> str:
    return str(HOME / "pages" / f"{page}.py")


def begin(title: str, purpose: str) -> Scene:
    """Head the page with its title, or with the current lesson, and return what the settings describe."""
    lesson = lesson_of(state.current())
    with st.container(horizontal=True, vertical_alignment="center" if lesson else "bottom"):
        heading = said(lesson.question if lesson else title, "h2")
        st.header(heading, anchor=False, width="stretch" if lesson else "content")
        if lesson:
            leave = {"lesson": "", "present": False}
            st.button(
                "End lesson", type="tertiary", on_click=state.change, kwargs=leave, help="Keep the settings."
            )
        else:
            st.caption(purpose)
    with st.container():
        if lesson:
            move, notice = st.columns([2, 3])
            move.markdown(f"**Try this.** {lesson.move}")
            notice.markdown(f"**Notice.** {said(lesson.notice)}")
    return state.scene()


def require_points(scene: Scene) -> None:
    """End a page that has nothing to show for a visitor's own graph."""
    if not scene.has_points:
        st.info(
            "This page needs points, and your file is a graph. Try Compare graphs, Clustering or Propagation."
        )
        st.stop()


def choose_point(click: dict[str, Any]) -> None:
    if "point" in click:
        state.change(point=click["point"] + 1)


def explain_missing_point(scene: Scene, instead: str) -> None:
    with st.container():
        if scene["point"] != AUTO and scene.point is None:
            st.warning(
                f"There is no point {scene['point']:,} among these {len(scene.data.y):,}, so {instead}."
            )


def go(page: str, **changes: Any) -> None:
    state.change(**changes)
    st.switch_page(page_file(page))


def start_lesson(lesson: Lesson) -> None:
    state.load(lesson.settings | {"present": state.current()["present"]})
    st.switch_page(page_file(lesson.page))


def tutorial_button(name: str) -> None:
    """Offer one of the three experiments of Bodó's tutorial, which are lessons."""
    if not presenting() and st.button(
        "Tutorial experiment", icon=":material/science:", help="Load Bodó's experiment, on stand-in data."
    ):
        start_lesson(read_lesson(lesson_files()[name]))
