import http.client
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from benchmarks.driving import Server


def handshake(server, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    upgrade = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    }
    connection.request("GET", "/_stcore/stream", headers=upgrade | headers)
    return connection.getresponse().status


def test_it_listens_on_loopback_refuses_strangers_and_asks_nobody():
    asked = []

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(502)

        do_CONNECT = do_GET

    with HTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{proxy.server_port}"
        with Server(http_proxy=address, https_proxy=address, no_proxy="") as server:
            sockets = psutil.Process(server.process.pid).net_connections()
            assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
            assert handshake(server) == 101
            assert (
                handshake(server, Host="rebound.example")
                == handshake(server, Origin="http://other.example")
                == 403
            )
        proxy.shutdown()
    assert asked == []


def test_a_password_guards_every_deep_link(running, visit):
    visitor = visit(
        "campaign?campaign=run", "--host", "127.0.0.1", MOLSPACE_PASSWORD="correct horse"
    )
    for link in [
        link.get_attribute("href") for link in visitor.page.get_by_test_id("stSidebarNavLink").all()
    ]:
        visitor.go(link.rpartition("/")[2] + "?campaign=run")
        assert visitor.text().split()[:2] == ["molspace", "Password"]
    visitor.go("campaign?campaign=run")
    visitor.type("Password", "wrong")
    assert "not the password" in visitor.text() and not running.pending()
    visitor.type("Password", "correct horse")
    assert "NEXT EXPERIMENT" in visitor.text()


@pytest.fixture
def provider():
    from oidc_provider_mock import run_server_in_thread

    with run_server_in_thread() as server:
        yield f"http://127.0.0.1:{server.server_port}"


@pytest.mark.needs("oidc_provider_mock")
def test_a_login_admits_only_the_listed_users(running, browser, provider, write):
    from benchmarks.driving import Visitor

    server = Server(
        "--host",
        "127.0.0.1",
        cwd=write("site/.streamlit/secrets.toml", "").parents[1],
        MOLSPACE_USERS="*@lab.example",
        no_proxy="127.0.0.1",
    )
    write(
        "site/.streamlit/secrets.toml",
        f'[auth]\nredirect_uri = "{server.url}/oauth2callback"\ncookie_secret = "{"x" * 32}"\nclient_id = "molspace"\n'
        f'client_secret = "secret"\nserver_metadata_url = "{provider}/.well-known/openid-configuration"\n',
    )
    with server:
        for email, admitted in (("chemist@lab.example", True), ("stranger@other.example", False)):
            visitor = Visitor(browser, server)
            # The mock provider's page would fetch a style sheet from elsewhere.
            visitor.page.route(
                lambda url: "127.0.0.1" not in url.split("/")[2], lambda route: route.abort()
            )
            visitor.go("campaign?campaign=run")
            assert "NEXT EXPERIMENT" not in visitor.text()
            visitor.page.get_by_role("button", name="Log in").click()
            visitor.page.locator("input[name=sub]").first.fill(email)
            visitor.page.keyboard.press("Enter")
            visitor.page.get_by_role("button", name="Log out").wait_for()
            visitor.go("campaign?campaign=run")
            assert ("NEXT EXPERIMENT" in visitor.text()) == admitted
            visitor.page.context.close()
