"""Who may use the screen. Every request passes here first: pages, sockets, uploads and downloads."""

import hashlib
import hmac
import html
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
BROWSER_COOKIE = "protolabel-browser"  # tells a second browser from a second tab
HEADERS = {
    # Even if some text were taken for markup, the browser would fetch nothing from another host.
    "Content-Security-Policy": "default-src 'self' blob: data: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
}
TOKEN_FORM = """<!doctype html><html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<title>protolabel</title><body style="font: 1rem system-ui; max-width: 26rem; margin: 20vh auto">
<h1>protolabel</h1><p>This screen needs its access token. It is in the address that was printed when the screen started.
<form action="/"><input name="token" type="password" aria-label="Access token" autofocus> <button>Open</button>
{name}</form><p role="alert"><b>{error}</b>
"""
WRONG_TOKEN = "That token is wrong. A screen that was started again may have a new one."


class Gate:
    def __init__(self, app: ASGIApp, token: str | None, address: str, port: int) -> None:
        self.app = app
        self._key = _digest(token.strip()) if token else None
        self._names = (*LOOPBACK_NAMES, address)
        self._cookie = f"protolabel-{port}"  # browsers share cookies between ports

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                if "html" in headers.get("content-type", "") and BROWSER_COOKIE not in HTTPConnection(scope).cookies:
                    headers.append("Set-Cookie", f"{BROWSER_COOKIE}={secrets.token_hex(8)}; Path=/; SameSite=Lax")
            await send(message)

        diversion = None if scope["type"] == "lifespan" else self._diversion(HTTPConnection(scope))
        handler: ASGIApp = diversion or self.app
        if diversion and scope["type"] == "websocket":
            handler = WebSocketClose()
        await handler(scope, receive, send_with_headers)

    def _diversion(self, request: HTTPConnection) -> Response | None:
        """The answer for a request that may not pass."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if origin is not None and urlsplit(origin).netloc != host:
            return PlainTextResponse("Other sites may not use this screen.", 403)
        if self._key is None:
            # A site could point its own name at this machine, and so count as the same origin.
            is_local = urlsplit(f"//{host}").hostname in self._names
            return None if is_local else PlainTextResponse("Open the address that `protolabel label` printed.", 403)
        if hmac.compare_digest(_digest(request.query_params.get("token", "").strip()), self._key):
            rest = request.url.remove_query_params("token").query
            welcome = RedirectResponse(f"/?{rest}" if rest else "/", 303)
            is_encrypted = request.headers.get("x-forwarded-proto") == "https"
            welcome.set_cookie(self._cookie, self._key, httponly=True, samesite="lax", secure=is_encrypted)
            return welcome
        is_known = hmac.compare_digest(request.cookies.get(self._cookie, "").encode(), self._key.encode())
        return None if is_known else _token_form(request)


def _token_form(request: HTTPConnection) -> Response:
    labeler = html.escape(request.query_params.get("labeler", ""))
    name = labeler and f'<input type="hidden" name="labeler" value="{labeler}">'
    return HTMLResponse(TOKEN_FORM.format(name=name, error=WRONG_TOKEN if "token" in request.query_params else ""), 401)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
