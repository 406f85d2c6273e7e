"""The app: navigation, theme, and the controls that every page shares."""

import streamlit as st

from l1core.ui.server import PAGES, routes, stay_offline, warming_up


def main() -> None:
    # Imported here, so that the server answers at once and these load while the browser does.
    from l1core.ui import sidebar, state, work
    from l1core.ui.lessons import lesson_of
    from l1core.ui.page import page_file
    from l1core.ui.scene import Scene
    from l1core.ui.stage import STATIC, static
    from l1core.ui.text import literal

    st.set_page_config(page_title="l1core", page_icon="🔷", layout="wide", initial_sidebar_state=270)
    st.logo(str(STATIC / "logo.svg"), size="large")
    st.html(f"<style>{static('app.css')}</style>")
    pages = [
        st.Page(page_file(name), title=title, default=name == "compare") for name, title in PAGES.items()
    ]
    page = st.navigation(pages, position="top")

    notices = state.read_address(page.url_path)
    if (lesson := state.current()["lesson"]) and not lesson_of(state.current()):
        notices.append(
            f"This server has no lesson called {lesson}; its settings are loaded without the text."
        )
        state.change(lesson="")
    state.write_address()
    work.reserve_slot()
    with st.container():
        for notice in notices:
            st.warning(literal(notice))

    with st.sidebar:
        with st.container(), work.errors_in_words():
            sidebar.data_controls(page.url_path == "data")
            sidebar.graph_controls(Scene(state.current(), state.own_data()))
        sidebar.sharing()
    with work.errors_in_words():
        page.run()


stay_offline()
# A callable entry point keeps Streamlit from running a file of pages/ alone when a link leads straight to it.
app = st.App(main, routes=routes(PAGES), lifespan=warming_up)
