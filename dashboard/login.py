"""One password for the whole group, kept in a signed cookie by Flask-Login and guarded by Flask-Limiter."""

import hmac
import logging
import secrets
from contextlib import suppress
from datetime import timedelta

from flask import Blueprint, Flask, Response, redirect, render_template, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from flask_login import LoginManager, UserMixin, current_user, login_user, logout_user

from dashboard.attempts import WorkspaceStorage
from engine.workspace import Workspace, disk

log = logging.getLogger("gicast")

WRONG_PASSWORDS = "5 per minute; 30 per hour"
OPEN_ENDPOINTS = ("login.log_in", "healthz")
SECRET_BYTES = 32


class Member(UserMixin):
    """Identified by a digest of the password, so that changing the password logs everybody out."""

    def __init__(self, secret: str, password: str) -> None:
        self.id = hmac.new(secret.encode(), password.encode(errors="replace"), "sha256").hexdigest()


class SecureOverTls(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure

    def get_cookie_path(self, app: Flask) -> str:
        return request.script_root or "/"


def require_login(server: Flask, workspace: Workspace, password: str) -> None:
    secret = _secret(workspace)
    member = Member(secret, password)
    server.session_interface = SecureOverTls()
    server.config.update(
        SECRET_KEY=secret,
        SESSION_COOKIE_NAME="gicast",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,  # or a request in flight would bring the cookie back after a logout
        PERMANENT_SESSION_LIFETIME=timedelta(days=30),
    )
    LoginManager(server).user_loader(lambda user_id: member if user_id == member.id else None)
    limiter = Limiter(
        get_remote_address,
        app=server,
        storage_uri=f"{WorkspaceStorage.STORAGE_SCHEME[0]}://",
        storage_options={"home": str(workspace.path)},
        in_memory_fallback_enabled=True,  # on a full disk
    )
    routes = Blueprint("login", __name__, template_folder="templates")

    @routes.route("/login", methods=["GET", "POST"])
    @limiter.limit(WRONG_PASSWORDS, methods=["POST"])
    def log_in() -> ResponseReturnValue:
        if request.method != "POST":
            return render_template("login.html")
        request.max_content_length = 10_000
        if not hmac.compare_digest(Member(secret, request.form.get("password", "")).id, member.id):
            log.warning("A wrong password came from %s", request.remote_addr)
            return render_template("login.html", problem="That is not the password."), 401
        # Each attempt is counted before it is judged, or guesses sent together would all pass the limit.
        with suppress(OSError):
            for counted in limiter.current_limits:
                limiter.limiter.hit(counted.limit, *counted.request_args, cost=-1)
        login_user(member)
        session.permanent = True
        return redirect(session.pop("wanted", f"{request.script_root}/"), 303)

    @routes.post("/logout")
    def log_out() -> ResponseReturnValue:
        logout_user()
        return redirect(url_for(".log_in"), 303)

    @routes.errorhandler(429)
    def too_many(error: Exception) -> ResponseReturnValue:
        return render_template("login.html", problem="Too many wrong passwords. Try again later."), 429

    server.register_blueprint(routes)
    server.before_request(_send_strangers_to_login)


def _send_strangers_to_login() -> ResponseReturnValue | None:
    if request.endpoint in OPEN_ENDPOINTS or current_user.is_authenticated:
        return None
    if request.method == "GET" and "text/html" in request.headers.get("Accept", ""):
        session["wanted"] = request.url
        return redirect(url_for("login.log_in"))
    return Response("Log in to use gicast.", 401, mimetype="text/plain")


def _secret(workspace: Workspace) -> str:
    """Made on first start, and again if it is damaged, which only asks everybody to log in once more."""
    path = workspace.path / "secret"
    with disk.lock(workspace.path, "secret"):
        if not path.exists() or path.stat().st_size != 2 * SECRET_BYTES:
            path.unlink(missing_ok=True)
            path.touch(mode=0o600)
            path.write_text(secrets.token_hex(SECRET_BYTES))
        return path.read_text(encoding="latin-1")
