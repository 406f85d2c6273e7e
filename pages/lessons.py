"""The guided lessons."""

import streamlit as st

from l1core.ui.lessons import lesson_files, read_lesson
from l1core.ui.page import start_lesson
from l1core.ui.server import PAGES
from l1core.ui.text import literal, said

with st.container(horizontal=True, vertical_alignment="bottom"):
    st.header(said("Lessons", "h2"), anchor=False, width="content")
    st.caption("A few minutes each. Start loads the data and settings; Present hides the other controls.")

with st.grid(4, min_column_width=200):
    for path in lesson_files().values():
        try:
            lesson = read_lesson(path)
        except ValueError as error:
            st.warning(literal(str(error)))
            continue
        with st.container(border=True, height="stretch", vertical_alignment="distribute"):
            st.markdown(f"**{said(lesson.question, 'h3')}**\n\n:small[{said(lesson.move)}]")
            with st.container(horizontal=True, vertical_alignment="center"):
                if st.button("Start", key=path.stem, type="primary", help="Load this lesson."):
                    start_lesson(lesson)
                st.caption(PAGES[lesson.page])
