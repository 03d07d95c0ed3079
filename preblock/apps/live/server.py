"""Serve the live page on loopback, to that page alone."""

import contextlib
import socket
import threading
import webbrowser
from collections.abc import Awaitable, Callable, MutableMapping
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute

from preblock.apps.live.listening import MAX_MESSAGE_BYTES, Listeners
from preblock.apps.live.takes import Takes
from preblock.errors import PreblockError
from preblock.inference.model import Model

LOOPBACK = "127.0.0.1"
FILES = {
    "/": ("preblock.apps.live", "live.html", "text/html"),
    "/page.css": ("preblock.report", "page.css", "text/css"),
    "/live.css": ("preblock.apps.live", "live.css", "text/css"),
    **{
        f"/{name}": ("preblock.apps.live", name, "text/javascript")
        for name in ("live.js", "feedback.js", "history.js", "link.js", "worklets.js")
    },
}
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; media-src blob:; img-src data:; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

App = Callable[[MutableMapping[str, Any], Any, Any], Awaitable[None]]


def serve(model: Model, port: int, out: Path, open_browser: bool) -> None:
    try:
        listening = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise PreblockError(
            f"port {port} is in use or not allowed; choose another with --port"
        ) from error
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    url = f"http://{LOOPBACK}:{port}/"
    print(f"Open {url} and press Start. Ctrl-C here stops it.", flush=True)
    if open_browser:
        # A browser that runs in the terminal would not return until it is closed.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    config = uvicorn.Config(
        make_app(model, port, out),
        log_level="warning",
        lifespan="off",
        ws_max_size=MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listening])


def make_app(model: Model, port: int, out: Path) -> App:
    takes = Takes(model, out)

    async def file(request: Request) -> Response:
        package, name, kind = FILES[request.url.path]
        return Response(resources.files(package).joinpath(name).read_bytes(), 200, HEADERS, kind)

    async def description(request: Request) -> Response:
        return JSONResponse(asdict(model.description), 200, HEADERS)

    routes = [
        *(Route(path, file) for path in FILES),
        Route("/model", description),
        Route("/takes", takes.save, methods=["POST"]),
        Route("/takes/{token}", takes.show),
        WebSocketRoute("/listen", Listeners(model).listen),
    ]
    return _only_our_page(Starlette(routes=routes), port)


def _only_our_page(app: App, port: int) -> App:
    """Any site that the user has open can call loopback, by address or by a name of its own."""
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    async def guarded(scope: MutableMapping[str, Any], receive: Any, send: Any) -> None:
        headers = Headers(scope=scope)
        ours = f"http://{headers.get('host')}"
        # Browsers name the origin of everything but a plain GET.
        origin = headers.get("origin", ours if scope.get("method") == "GET" else None)
        if headers.get("host") in hosts and origin == ours:
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse("Only preblock's own page may call this.", 403)(
                scope, receive, send
            )

    return guarded
