"""The app: navigation, theme, and the controls that every page shares."""

import streamlit as st
from starlette.middleware import Middleware

from l1core.ui import warm_up
from l1core.ui.server import PAGES, lifespan, recognise_visitors, routes, stay_offline


def main() -> None:
    warm_up.await_imports()
    # Imported here, so that the server answers at once and these load while the browser does.
    from l1core.ui import address, state, transcript, widgets, work
    from l1core.ui.first_run import await_compiler
    from l1core.ui.opening import open_given_file
    from l1core.ui.page import page_file
    from l1core.ui.sidebar import sidebar
    from l1core.ui.stage import STATIC, static
    from l1core.ui.text import literal

    widgets.collect()
    st.set_page_config(page_title="l1core", page_icon="🔷", layout="wide", initial_sidebar_state=270)
    st.logo(str(STATIC / "logo.svg"), size="large")
    st.html(f"<style>{static('app.css')}</style>")
    pages = [
        st.Page(page_file(name), title=title, default=name == "compare") for name, title in PAGES.items()
    ]
    page = st.navigation(pages, position="top")

    address.read_address(page.url_path)
    with work.progress_slot():
        with st.container(), work.errors_in_words():
            await_compiler()
            open_given_file(page.url_path)
        scene, shown = state.scene(), transcript.start()
        address.write_address(page.url_path)
        with st.container():
            for notice in state.tab().notices:
                st.warning(literal(notice))
        with st.sidebar, work.errors_in_words():
            sidebar(scene, page.url_path, shown)
        with work.errors_in_words():
            page.run()


stay_offline()
# A callable entry point keeps Streamlit from running a file of pages/ alone when a link leads straight to it.
app = st.App(main, routes=routes(PAGES), middleware=[Middleware(recognise_visitors)], lifespan=lifespan)
