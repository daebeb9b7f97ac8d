"""The card's three requests. They go around Streamlit's reruns, which drop events and cannot acknowledge them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from labeling_ui.host import Host, identity
from pipeline.errors import UserError
from pipeline.labelling.desk.failures import describe
from pipeline.project.desk import Desk


class Action(msgspec.Struct):
    """An answer or, with `undoes`, the taking back of the answer that had that token."""

    token: str
    labeler: str
    query: int
    categories: list[str] | None = None
    undoes: str | None = None


class Message(msgspec.Struct):
    project: str
    seat: str
    labeler: str
    held: list[int] = []
    unsaved: list[int] = []
    actions: list[Action] = []


Handler = Callable[[Host, Desk, Message], object]


def routes(host: Host) -> list[Route]:
    handlers: dict[str, Handler] = {"deal": _deal, "save": _save, "leave": _leave}
    return [Route(f"/desk/{name}", partial(_serve, host, each), methods=["POST"]) for name, each in handlers.items()]


def _deal(host: Host, desk: Desk, message: Message) -> object:
    return {"hand": desk.deal(message.seat, message.labeler, message.held, message.unsaved), "activity": host.activity}


def _save(host: Host, desk: Desk, message: Message) -> object:
    """Why each refused action was refused. Any other failure fails the request, and the card sends it again."""
    refused = {}
    for action in message.actions:
        try:
            if action.undoes is None:
                desk.save(action.query, action.categories, action.labeler, action.token)
            else:
                desk.undo_save(action.undoes)
        except UserError as error:
            refused[action.token] = str(error)
    return {"refused": refused}


def _leave(host: Host, desk: Desk, message: Message) -> object:
    desk.dealer.leave(message.seat)
    return {}


async def _serve(host: Host, handler: Handler, request: Request) -> Response:
    try:
        message = msgspec.json.decode(await request.body(), type=Message)
    except msgspec.DecodeError as error:
        return _json({"error": f"The request is malformed: {error}."}, 400)
    return await run_in_threadpool(_answer, host, handler, message)


def _answer(host: Host, handler: Handler, message: Message) -> Response:
    try:
        project = host.open()
        if project is None or message.project != identity(project):
            return _json({"error": "Another project is at this address now. Reload the page."}, 409)
        return _json(handler(host, project.desk, message))
    except Exception as error:
        return _json({"error": describe(error)}, 500)


def _json(content: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")
