"""The routes. Nothing here logs or stores a query."""

import hmac
import socket
from collections.abc import Mapping
from typing import Any

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from pipeline.files.limits import MAX_TEXT_LENGTH
from pipeline.files.records import Prediction
from pipeline.model.caution import Caution
from pipeline.prediction.server import messages
from pipeline.prediction.server.batching import Batcher
from pipeline.prediction.server.current import CurrentModel
from pipeline.prediction.server.messages import MAX_BODY_BYTES, MAX_TEXTS

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")
SHAPE = 'Send JSON such as {"texts": ["cheap flights"]}.'
GRACE_SECONDS = 10


class _Unchecked(msgspec.Struct, forbid_unknown_fields=True):
    """A request before its sizes are checked, so that too large a one is told from a malformed one."""

    texts: list[str]
    precision: messages.Rate | None = None
    parents: bool | None = None


def serve(current: CurrentModel, listener: socket.socket, token: str | None, caution: Caution) -> None:
    """Returns once stopped, after answering the requests in hand. `caution` serves requests that ask for none."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply's body waits for an acknowledgement
    current.watch()
    app = _Routes(current, token, caution, listener.getsockname()[0]).app()
    options: dict[str, Any] = {"log_level": "error", "access_log": False, "proxy_headers": False, "ws": "none"}
    uvicorn.Server(uvicorn.Config(app, timeout_graceful_shutdown=GRACE_SECONDS, **options)).run([listener])


class _Routes:
    def __init__(self, current: CurrentModel, token: str | None, caution: Caution, address: str) -> None:
        self._current, self._token, self._caution = current, token, caution
        self._names = (*LOOPBACK_NAMES, address)
        self._batcher = Batcher(self._answers)

    def app(self) -> Starlette:
        routes = [
            Route("/predict", self._predict, methods=["POST"]),
            Route("/health", self._health),
            Route("/openapi.json", self._describe),
        ]
        return Starlette(routes=routes, exception_handlers={HTTPException: _refuse})

    async def _predict(self, request: Request) -> Response:
        self._admit(request.headers)
        asked = _checked(await _body(request))
        parents = self._caution.parents if asked.parents is None else asked.parents
        caution = Caution(asked.precision or self._caution.precision, parents)
        return _json(messages.Reply(await self._batcher.predict(asked.texts, caution)))

    async def _health(self, request: Request) -> Response:
        return _json(messages.Health("ok", self._current.loads, self._current.is_outdated))

    async def _describe(self, request: Request) -> Response:
        return _json(messages.openapi(self._token is not None))

    def _answers(self, texts: list[str], caution: Caution) -> list[messages.Answer]:
        model = self._current.model  # taken once, since it may be replaced meanwhile
        return [_answer(prediction, model.codes) for prediction in model.predict(texts, *caution)]

    def _admit(self, headers: Mapping[str, str]) -> None:
        if self._token is not None:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(
                given.strip().encode("latin-1"), self._token.encode()
            ):
                advice = "Send the access token in the header `Authorization: Bearer TOKEN`."
                raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
            return
        # A web page could point its own name at this machine, or simply post to it.
        host = headers.get("host", "localhost")
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        if name.lower() not in self._names or headers.get("origin", f"http://{host}") != f"http://{host}":
            raise HTTPException(403, "Without a token, only programs on this machine may ask. Start it with --token.")


async def _body(request: Request) -> bytes:
    too_large = HTTPException(413, f"A request holds at most {MAX_BODY_BYTES:,} bytes. Split it.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise too_large
    except ClientDisconnect:
        raise HTTPException(400, "The request was cut off.") from None
    return bytes(body)


def _checked(body: bytes) -> _Unchecked:
    try:
        asked = msgspec.json.decode(body, type=_Unchecked)
    except UnicodeDecodeError:
        raise HTTPException(400, f"The body is not UTF-8. {SHAPE}") from None
    except msgspec.DecodeError as error:
        raise HTTPException(400, f"{str(error)[:200]}. {SHAPE}") from None
    if len(texts := asked.texts) > MAX_TEXTS:
        raise HTTPException(413, f"A request holds at most {MAX_TEXTS:,} texts, not {len(texts):,}. Split it.")
    for place, text in enumerate(texts):
        if len(text) > MAX_TEXT_LENGTH:
            raise HTTPException(413, f"texts[{place}] has over {MAX_TEXT_LENGTH:,} characters. Shorten it.")
    return asked


def _answer(prediction: Prediction, codes: Mapping[str, str]) -> messages.Answer:
    ids = [codes.get(name, "") for name in prediction.categories] if codes else None
    return messages.Answer(prediction.categories, prediction.probabilities, ids, prediction.unsure)


async def _refuse(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    routes = " The routes are POST /predict, GET /health and GET /openapi.json."
    cause = f"{error.detail}.{routes}" if error.status_code in (404, 405) else error.detail
    return _json(messages.Refusal(cause), error.status_code, error.headers)


def _json(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")
