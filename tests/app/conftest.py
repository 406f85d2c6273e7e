from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect

from tests.browser import WINDOW, launched, server

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


@pytest.fixture(scope="session")
def address():
    with server() as (address, _):
        yield address


@pytest.fixture
def page(browser):
    """A new visitor's tab, which must log no error and ask nothing of any other host."""
    context, faults, here = browser.new_context(viewport=WINDOW), [], ("127.0.0.1", "classroom.test", None)
    page = context.new_page()
    page.faults = faults
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: urlparse(request.url).hostname in here or faults.append(request.url))
    yield page
    context.close()
    assert not faults
