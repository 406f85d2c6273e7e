"""Where the app can be reached, and the internals of Streamlit and Plotly that it leans on.

Run these before raising the upper bound of either library.
"""

import inspect
import re
import socket
from http.client import HTTPConnection
from urllib.parse import urlparse

import pytest
from streamlit import net_util
from streamlit.web.server import server_util

from l1core.ui.stage import STATIC
from tests.browser import COMMAND, server, titles, visit


def handshake(address, host):
    """The status with which the server answers a browser that knows it as ``host``."""
    connection = HTTPConnection(urlparse(address).netloc)
    headers = {"Host": host, "Origin": f"https://{host}", "Connection": "Upgrade", "Upgrade": "websocket"}
    headers |= {"Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "A" * 22 + "=="}
    connection.request("GET", "/_stcore/stream", headers=headers)
    return connection.getresponse().status


def test_only_this_machine_and_the_named_proxy_are_let_in():
    with server((*COMMAND[:-1], "--proxy", "graphs.example", "--port")) as (address, _):
        statuses = [handshake(address, host) for host in ("localhost", "graphs.example", "other.example")]
    assert statuses == [101, 101, 403]


def test_the_app_works_on_the_ipv6_loopback(browser):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("no IPv6")
    with server((*COMMAND[:-1], "--host", "::1", "--port"), host="::1") as (address, _):
        page = browser.new_page()
        visit(page, address)
        assert titles(page)[1] == "kNN · k = 10"
        page.close()


def test_streamlit_looks_up_the_outside_address_through_the_function_that_is_replaced():
    assert callable(net_util.get_external_ip)
    assert "net_util.get_external_ip" in inspect.getsource(server_util)


def test_the_page_has_the_attributes_that_the_styles_and_scripts_select(page, address):
    visit(page, f"{address}/clustering")
    ours = "".join(path.read_text(encoding="utf-8") for path in STATIC.iterdir())
    for name in set(re.findall(r'data-testid="?(\w+)', ours)):
        assert page.get_by_test_id(name).count(), name
    assert page.get_by_test_id("stApp").get_attribute("data-test-connection-state") == "CONNECTED"
    assert page.evaluate("window.__streamlit.BACKEND_BASE_URL") == f"{address}/"


def test_plotlys_axes_convert_between_values_and_pixels(page, address):
    visit(page, f"{address}/")
    offset, length, ends, middle, (low, high) = page.evaluate(
        """() => {
            const { _offset, _length, c2p, p2l, range } = document.querySelector(".js-plotly-plot")._fullLayout.xaxis;
            return [_offset, _length, range.map((end) => c2p(end)), p2l(_length / 2), range];
        }"""
    )
    assert offset > 0
    assert (ends, middle) == (pytest.approx([0, length], abs=0.1), pytest.approx((low + high) / 2))
