"""The app factory."""

from urllib.parse import quote

import flask
from dash import Dash, _dash_renderer
from flask_compress import Compress

from dashboard.kit.activity import register_activity
from dashboard.kit.cache import cache, cache_folder
from dashboard.kit.components import notify, reason
from dashboard.kit.exports import register_exports
from dashboard.kit.router import register_router
from dashboard.kit.shell import shell
from dashboard.pages import SECTIONS
from engine.errors import GicastError
from engine.paths import shipped
from engine.workspace import MissingError, Workspace

# The script sets the theme before anything is painted, from the key that Mantine keeps it under.
# The icon is inline, because a browser asks for a linked one again at each change of the address.
INDEX = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="data:image/svg+xml,LOGO">{%css%}
<script>
const chosen = localStorage.getItem("mantine-color-scheme-value") ?? "auto";
const dark = chosen === "auto" ? matchMedia("(prefers-color-scheme: dark)").matches : chosen === "dark";
document.documentElement.dataset.mantineColorScheme = dark ? "dark" : "light";
document.documentElement.dataset.busy = "";
</script>
</head>
<body><noscript>gicast needs JavaScript.</noscript>{%app_entry%}{%config%}{%scripts%}{%renderer%}</body>
</html>"""


def create_app(workspace: Workspace, prefix: str = "/") -> Dash:
    """`prefix` is the path that the browser sees in front of every page. The server's own routes stay at the root."""
    server = flask.Flask(__name__, static_folder=None)
    server.extensions["workspace"] = workspace
    server.config |= {"COMPRESS_ALGORITHM": ["zstd", "gzip"], "COMPRESS_LEVEL": 2}
    Compress(server)
    cache.init_app(server, {"CACHE_DIR": str(cache_folder(workspace))})
    with server.app_context():
        cache.clear()  # another version of gicast may have drawn them
    server.register_error_handler(GicastError, _refuse)

    _dash_renderer._set_react_version("19.2.4")  # Mantine needs it, and this is how Dash is told
    assets = shipped(__file__, "assets")
    app = Dash(
        __name__,
        server=server,  # type: ignore[arg-type]
        title="gicast",
        update_title=None,
        index_string=INDEX.replace("LOGO", quote((assets / "icons" / "logo.svg").read_bytes())),
        assets_folder=str(assets),
        assets_ignore=r"\.mjs$",  # modules are imported by the page that needs them
        routes_pathname_prefix="/",
        requests_pathname_prefix=prefix,
        # Loaded with the other scripts rather than after them, and there for pages that draw by themselves.
        external_scripts=[f"{prefix}_dash-component-suites/plotly/package_data/plotly.min.js"],
        suppress_callback_exceptions=True,
        on_error=lambda error: notify(reason(error), "alarm"),
        shared_storage=None,
    )
    pages = {page.path: page for section in SECTIONS.values() for page in section}
    app.layout = shell(SECTIONS)
    register_router(app, pages)
    register_activity(app, pages)
    register_exports(server, pages.values())
    for page in pages.values():
        if page.register:
            page.register(app)
    return app


def _refuse(error: GicastError) -> flask.Response:
    return flask.Response(str(error), 404 if isinstance(error, MissingError) else 400, mimetype="text/plain")
