"""Who may use the dashboard: this computer alone, or anyone who has logged in. Other sites never may."""

from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

from dashboard.hosting import is_loopback
from engine.workspace import Workspace

FORWARDING_HEADERS = ("forwarded", "x-forwarded", "x-real-ip", "via", "client-ip", "cf-connecting-ip", "true-client-ip")
LARGEST_CALLBACK_BYTES = 16 * 2**20


def protect(server: Flask, workspace: Workspace, password: str) -> None:
    """Guard every route, also those that are added later."""
    server.before_request(_refuse_other_sites)
    server.before_request(_limit_callbacks)
    server.after_request(_add_safety_headers)
    if password:
        from dashboard.login import require_login  # its libraries would slow every other start

        require_login(server, workspace, password)
    else:
        server.before_request(_refuse_other_computers)


def _refuse_other_computers() -> None:
    """A foreign Host is how DNS rebinding reaches a loopback port, and a forwarding header betrays a proxy."""
    peer_is_local = not request.remote_addr or is_loopback(request.remote_addr)  # a Unix socket has no address
    forwarded = any(name.lower().startswith(FORWARDING_HEADERS) for name, _ in request.headers)
    if forwarded or not peer_is_local or not is_loopback(urlsplit(f"//{request.host}").hostname):
        _forbid("Without a password gicast answers only its own computer. To share it, set GICAST_PASSWORD.")


def _refuse_other_sites() -> None:
    """Browsers say where a request comes from, and no page can forge that. One with neither header is no browser's."""
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    site, origin = request.headers.get("Sec-Fetch-Site"), request.origin
    if site:
        foreign = site not in ("same-origin", "none")
    else:
        foreign = origin is not None and origin.partition("://")[2] != request.host
    if foreign:
        _forbid("This request came from another site, so gicast did not act on it.")


def _limit_callbacks() -> None:
    if request.path.startswith("/_dash"):
        request.max_content_length = LARGEST_CALLBACK_BYTES


def _add_safety_headers(response: Response) -> Response:
    response.headers.setdefault("X-Frame-Options", "SAMEORIGIN")
    response.headers.setdefault("X-Content-Type-Options", "nosniff")
    response.headers.setdefault("Referrer-Policy", "same-origin")
    return response


def _forbid(reason: str) -> None:
    abort(Response(reason, 403, mimetype="text/plain"))
