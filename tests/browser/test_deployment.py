"""The recipe in docs/deployment.md, word for word but for its ports and files, with a real nginx on loopback."""

import re
import shutil
import socket
import subprocess

import pytest
from playwright.sync_api import expect

from tests.ops.samples import finished_run, walk
from tests.serving import Server, deployment_block, deployment_settings, wait_for


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("deployed") / "home"
    with Server(home, **deployment_settings(home)) as running:
        yield running


@pytest.fixture
def site(server, tmp_path):
    if not shutil.which("nginx"):
        pytest.skip("needs nginx")
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out certificate.pem"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    recipe = deployment_block("nginx").replace("/etc/ssl/gicast", str(tmp_path))
    recipe = recipe.replace("listen 443", f"listen 127.0.0.1:{port}")
    recipe = recipe.replace("http://127.0.0.1:8050", server.url.removesuffix("/gicast"))
    assert re.findall(r"listen \S+", recipe) == [f"listen 127.0.0.1:{port}"]
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    whole = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log access.log; {scratch} {recipe} }}"
    (tmp_path / "nginx.conf").write_text(whole)
    with subprocess.Popen(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        try:
            wait_for(lambda: (tmp_path / "pid").exists() or nginx.poll() is not None, "nginx")
            yield f"https://127.0.0.1:{port}/gicast"
        finally:
            nginx.terminate()


def test_a_colleague_logs_in_and_works_behind_nginx(site, server, page, problems):
    run = finished_run(server.workspace, walk())
    link = f"{site}/comparison?storm={run.storm_id}&run={run.id}"
    outside = []
    page.on("request", lambda request: request.url.startswith((site, "blob:")) or outside.append(request.url))

    page.goto(link)
    page.get_by_label("password").fill("a guess")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not the password.")
    assert "401" in problems.pop()
    page.get_by_label("password").fill(server.environment["GICAST_PASSWORD"])
    page.keyboard.press("Enter")
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    assert page.url == link
    (cookie,) = page.context.cookies()
    assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/gicast")
    assert page.request.get(f"{site}/healthz").json()["worker"] == "alive"

    for entry in page.locator("nav a[data-path]").all():
        entry.click()
        page.wait_for_selector("html:not([data-busy])")
        assert page.url.startswith(f"{site}/")
    assert outside == []

    page.get_by_role("button", name="Log out").click()
    expect(page.get_by_label("password")).to_be_visible()
    assert page.request.get(f"{site}/_dash-layout").status == 401
    problems[:] = [problem for problem in problems if "401" not in problem]  # a poll may have met the logout
