"""The browser's own requests. They go around Streamlit's reruns, which drop events and cannot acknowledge them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from labeling_ui.answers import AnyAnswer
from labeling_ui.host import Host
from labeling_ui.wording import bare_reason, in_page_words
from pipeline import UserError
from pipeline.project.desk import CategoryList, Desk
from pipeline.project.screen import describe


class Message(msgspec.Struct):
    project: str
    categories_version: str = ""  # of the list that the browser has
    seat: str = ""
    labeler: str = ""
    held: list[int] = []
    unsaved: list[int] = []
    actions: list[dict[str, Any]] = []
    name: str = ""  # of a new category


Reply = dict[str, Any]
Handler = Callable[[Host, Desk, Message], Reply]


def routes(host: Host) -> list[Route]:
    handlers: dict[str, Handler] = {
        "deal": _deal,
        "save": _save,
        "leave": _leave,
        "categories": _categories,
        "add": _add,
    }
    return [Route(f"/desk/{name}", partial(_serve, host, each), methods=["POST"]) for name, each in handlers.items()]


def _deal(host: Host, desk: Desk, message: Message) -> Reply:
    """Rankings go as places in the category list, and the list only when it has changed: both can be long."""
    seen, listed = desk.seen(), desk.category_list()
    hand = desk.deal(message.seat, message.labeler, message.held, message.unsaved)
    places = {name: place for place, name in enumerate(listed.names)}
    cards = [
        vars(card) | {"seen": seen, "ranking": [places[name] for name in card.ranking if name in places]}
        for card in hand.cards
    ]
    failures = {task: in_page_words(reason) for task, reason in hand.failures.items()}
    return {
        "hand": vars(hand) | {"cards": cards, "categories": None, "failures": failures},
        "activity": host.activity,
    } | _if_new(listed, message)


def _save(host: Host, desk: Desk, message: Message) -> Reply:
    """What became of each answer. A failure that is no refusal fails the request, and the outbox sends it again."""
    outcomes = []
    for action in message.actions:
        try:
            outcomes.append({"is_saved": True, "message": msgspec.convert(action, AnyAnswer).save(desk)})
        except (UserError, msgspec.ValidationError) as error:
            outcomes.append({"is_saved": False, "message": in_page_words(bare_reason(str(error)))})
    return {"outcomes": outcomes} | _categories(host, desk, message)


def _add(host: Host, desk: Desk, message: Message) -> Reply:
    """Replies with the name as the list spells it. It may have been there already, in another letter case."""
    project = host.open()
    assert project
    try:
        name = project.categories.find_or_add(message.name)
    except UserError as error:
        return {"refusal": in_page_words(str(error))}
    return {"name": name} | _categories(host, desk, message)


def _leave(host: Host, desk: Desk, message: Message) -> Reply:
    desk.dealer.leave(message.seat)
    return {}


def _categories(host: Host, desk: Desk, message: Message) -> Reply:
    return _if_new(desk.category_list(), message)


def _if_new(listed: CategoryList, message: Message) -> Reply:
    return {"categories": None if listed.version == message.categories_version else listed}


async def _serve(host: Host, handler: Handler, request: Request) -> Response:
    try:
        message = msgspec.json.decode(await request.body(), type=Message)
    except msgspec.DecodeError as error:
        return _json({"error": f"The request is malformed: {error}."}, 400)
    return await run_in_threadpool(_answer, host, handler, message)


def _answer(host: Host, handler: Handler, message: Message) -> Response:
    try:
        project = host.open()
        if project is None or message.project != project.desk.identity():
            return _json({"error": "Another project is at this address now. Reload the page."}, 409)
        return _json(handler(host, project.desk, message))
    except Exception as error:
        return _json({"error": in_page_words(describe(error))}, 500)


def _json(content: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")
