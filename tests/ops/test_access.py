"""Who gets in. Every server here listens on loopback only; other addresses are tested by their refusal alone."""

import errno
import re
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import requests
from werkzeug.test import Client

from dashboard import attempts, hosting
from dashboard.wsgi import create_wsgi_app
from engine.errors import GicastError
from gicast.commands import serve
from tests.serving import PATIENCE_S, Server

PASSWORD = "pâssword of the group"
PAGE = {"Accept": "text/html"}
BARE_GUNICORN = [sys.executable, "-m", "gunicorn", "--no-control-socket", "--bind", "127.0.0.1:0"]


@pytest.fixture
def unlocked(workspace, monkeypatch):
    monkeypatch.delenv("GICAST_PASSWORD", raising=False)
    return Client(create_wsgi_app(workspace))


@pytest.fixture
def locked(workspace, monkeypatch):
    monkeypatch.setenv("GICAST_PASSWORD", PASSWORD)
    monkeypatch.setenv("FLASK_DEBUG", "1")
    return Client(create_wsgi_app(workspace))


def log_in(client, password=PASSWORD, **request):
    return client.post("/login", data={"password": password}, **request)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "gic.example.org", "127.0.0.1.example.org"])
def test_only_a_password_allows_another_address(host, monkeypatch):
    monkeypatch.setenv("GICAST_PASSWORD", "")
    hosting.refuse_public_addresses(["127.0.0.1", "::1", "localhost"])
    with pytest.raises(GicastError, match="Set GICAST_PASSWORD"):
        hosting.refuse_public_addresses(["127.0.0.1", host])
    monkeypatch.setenv("GICAST_PASSWORD", PASSWORD)
    hosting.refuse_public_addresses([host])


def test_serve_refuses_another_address_before_it_opens_a_socket(monkeypatch):
    monkeypatch.delenv("GICAST_PASSWORD", raising=False)
    monkeypatch.setattr(serve.socket, "create_server", lambda *_, **__: pytest.fail("It tried to listen"))
    with pytest.raises(GicastError, match=r"will not listen on 0\.0\.0\.0"):
        serve.serve(host="0.0.0.0")


def test_without_a_password_only_this_computer_is_answered(unlocked):
    for host in ("localhost:8050", "127.0.0.1", "[::1]:8050"):
        assert unlocked.get("/", headers={"Host": host}).status_code == 200
    foreign = [
        {"Host": host} for host in ("example.org", "localhost.example.org", "192.0.2.1:8050", "[", "a@localhost")
    ]
    forwarded = [{name: "127.0.0.1"} for name in ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")]
    for path in ("/", "/healthz", "/_dash-layout", "/assets/base.css"):
        for headers in foreign + forwarded:
            assert unlocked.get(path, headers=headers).status_code == 403, headers
        assert unlocked.get(path, environ_base={"REMOTE_ADDR": "192.0.2.1"}).status_code == 403


@pytest.mark.parametrize("kind", ["unlocked", "locked"])
def test_a_post_from_another_site_is_refused(kind, request):
    client = request.getfixturevalue(kind)
    log_in(client)
    others = [{"Origin": origin} for origin in ("https://example.org", "http://localhost:9", "null")]
    others += [{"Sec-Fetch-Site": site} for site in ("cross-site", "same-site")]
    for path in ("/_dash-update-component", "/login", "/logout"):
        for headers in others:
            assert client.post(path, json={}, headers=headers).status_code == 403
    for own in ({"Origin": "http://localhost"}, {"Sec-Fetch-Site": "same-origin"}):
        assert client.post("/logout", headers=own).status_code != 403


def test_every_route_needs_the_login(locked):
    server = locked.application
    assert not server.debug
    answered = set()
    for rule in server.url_map.iter_rules():
        path = re.sub(r"<[^>]+>", "1", rule.rule)
        answered |= {path for method in rule.methods if locked.open(path, method=method).status_code != 401}
    assert answered == {"/login", "/healthz"}
    assert locked.get("/assets/base.css").status_code == 401


def test_the_login_leads_back_to_the_link_that_was_opened(locked):
    assert locked.get("/runs?storm=abc", headers=PAGE).location == "/login"
    assert log_in(locked, "wrong").status_code == 401
    assert locked.get("/_dash-layout").status_code == 401
    assert log_in(locked).location == "http://localhost/runs?storm=abc"
    assert locked.get("/_dash-layout").status_code == 200
    cookie = locked.get_cookie("gicast")
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")
    locked.post("/logout")
    assert locked.get("/_dash-layout").status_code == 401


def test_wrong_passwords_are_limited_whatever_address_they_claim(locked):
    assert [log_in(locked).status_code for _ in range(8)] == [303] * 8
    guesses = [log_in(locked, str(n), headers={"X-Forwarded-For": f"192.0.2.{n}"}).status_code for n in range(7)]
    assert guesses == [401] * 5 + [429] * 2
    assert log_in(locked).status_code == 429
    assert log_in(locked, environ_base={"REMOTE_ADDR": "192.0.2.9"}).status_code == 303


def test_the_limit_holds_for_all_web_processes_together_and_through_a_restart(home, monkeypatch):
    def attempt(password):
        return requests.post(f"{server.url}/login", data={"password": password}, allow_redirects=False).status_code

    with Server(home, GICAST_PASSWORD=PASSWORD, WEB_CONCURRENCY="3") as server, ThreadPoolExecutor(12) as pool:
        assert sorted(pool.map(attempt, ["wrong"] * 24)) == [401] * 5 + [429] * 19
        server.kill()
    monkeypatch.setenv("GICAST_PASSWORD", PASSWORD)
    assert log_in(Client(create_wsgi_app(server.workspace))).status_code == 429


def test_the_count_lapses_by_the_minute_and_by_the_hour(locked, monkeypatch):
    start, answers = time.time(), []
    for minutes in [*range(7), 60]:
        monkeypatch.setattr(attempts, "time", SimpleNamespace(time=lambda minutes=minutes: start + 61 * minutes))
        answers.append([log_in(locked, "wrong").status_code for _ in range(6)].count(401))
    assert answers == [5, 5, 5, 5, 5, 5, 0, 5]


def test_a_damaged_count_or_a_full_disk_neither_locks_out_nor_lifts_the_limit(locked, workspace, monkeypatch):
    (workspace.path / "locks" / "logins.json").write_bytes(b"\xff{")
    assert log_in(locked).status_code == 303
    monkeypatch.setattr(attempts.disk, "write_text", Mock(side_effect=OSError(errno.ENOSPC, "No space")))
    assert log_in(locked).status_code == 303
    assert [log_in(locked, "wrong").status_code for _ in range(6)] == [401] * 5 + [429]


def test_a_cookie_lasts_through_a_restart_but_not_a_new_password_or_secret(locked, workspace, monkeypatch):
    log_in(locked)
    secret = workspace.path / "secret"
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600

    def after_restart():
        client = Client(create_wsgi_app(workspace))
        client.set_cookie("gicast", locked.get_cookie("gicast").value)
        return client.get("/_dash-layout").status_code

    assert after_restart() == 200
    monkeypatch.setenv("GICAST_PASSWORD", "another")
    assert after_restart() == 401
    monkeypatch.setenv("GICAST_PASSWORD", PASSWORD)
    secret.write_text("")
    assert after_restart() == 401
    assert len(secret.read_text()) == 64


def test_an_oversized_callback_is_refused_unread(unlocked):
    huge = {"CONTENT_LENGTH": str(10**9)}
    assert unlocked.post("/_dash-update-component", json={}, environ_overrides=huge).status_code == 413


def test_bare_gunicorn_keeps_the_rules(home):
    with Server(home, [*BARE_GUNICORN, "gicast.wsgi:app"]) as server:
        assert server.health()["worker"] == "down"
        assert requests.get(server.url).status_code == 200
        assert requests.get(server.url, headers={"Host": "example.org"}).status_code == 403
        assert requests.get(server.url, headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 403


@pytest.mark.parametrize("options", [[], ["--preload"]])
def test_bare_gunicorn_stops_when_its_address_is_not_loopback(tmp_path, options):
    """The socket is on loopback, and gicast is told that this is a public address."""
    (tmp_path / "gunicorn.conf.py").write_text(
        "from dashboard import hosting\nhosting.is_loopback = lambda host: False"
    )
    command = [*BARE_GUNICORN, *options, "gicast.wsgi:app"]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE_S)
    assert ended.returncode != 0
    assert "gicast will not listen on 127.0.0.1 without a password" in ended.stderr
