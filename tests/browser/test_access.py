import http.client
import json
import time
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl

import psutil
import pytest

from benchmarks.driving import Server, serving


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

    with serving(Proxy) as proxy:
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


class Provider(BaseHTTPRequestHandler):
    """An OIDC provider that signs in whoever its server's `email` names."""

    def do_GET(self):
        from joserfc import jwk, jwt

        here, server = f"http://127.0.0.1:{self.server.server_port}", self.server
        path, _, query = self.path.partition("?")
        server.key = getattr(server, "key", None) or jwk.RSAKey.generate_key(auto_kid=True)
        if path == "/authorize":
            server.asked = asked = dict(parse_qsl(query))
            self.send_response(302)
            self.send_header("Location", f"{asked['redirect_uri']}?code=1&state={asked['state']}")
            return self.end_headers()
        answer = {"issuer": here, "keys": [server.key.as_dict(private=False)]}
        answer |= {
            "authorization_endpoint": f"{here}/authorize",
            "token_endpoint": f"{here}/token",
            "jwks_uri": f"{here}/keys",
        }
        if path == "/token":
            self.rfile.read(int(self.headers["Content-Length"]))
            claims = {
                "iss": here,
                "aud": "molspace",
                "sub": "1",
                "email": server.email,
                "nonce": server.asked["nonce"],
            }
            claims |= {"iat": int(time.time()), "exp": int(time.time()) + 600}
            token = jwt.encode({"alg": "RS256", "kid": server.key.kid}, claims, server.key)
            answer = {"access_token": "1", "token_type": "Bearer", "id_token": token}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET


@pytest.mark.needs("authlib")
def test_a_login_admits_only_the_listed_users(running, visit, write, tmp_path):
    server = Server(
        "--host", "127.0.0.1", cwd=tmp_path, MOLSPACE_USERS="*@lab.example", no_proxy="127.0.0.1"
    )
    with serving(Provider) as provider:
        settings = {
            "redirect_uri": f"{server.url}/oauth2callback",
            "server_metadata_url": f"http://127.0.0.1:{provider.server_port}/about",
            **{"client_id": "molspace", "client_secret": "secret", "cookie_secret": "x" * 32},
        }
        write(
            ".streamlit/secrets.toml",
            "[auth]\n" + "".join(f'{k} = "{v}"\n' for k, v in settings.items()),
        )
        with server:
            for email, admitted in (
                ("chemist@lab.example", True),
                ("stranger@other.example", False),
            ):
                provider.email, visitor = email, visit("campaign?campaign=run", server=server)
                assert "NEXT EXPERIMENT" not in visitor.text()
                visitor.page.get_by_role("button", name="Log in").click()
                visitor.page.get_by_role("button", name="Log out").wait_for()
                visitor.go("campaign?campaign=run")
                assert ("NEXT EXPERIMENT" in visitor.text()) == admitted
                visitor.page.goto("about:blank")
