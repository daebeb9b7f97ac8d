"""What the server takes and gives, and the OpenAPI description that is made from that."""

from importlib.metadata import version
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from pipeline.files.limits import MAX_TEXT_LENGTH

MAX_TEXTS = 1000
MAX_BODY_BYTES = 1_000_000
Rate = Annotated[float, Meta(gt=0, le=1, description="Answer only where answers are right at this rate.")]


class Request(msgspec.Struct, forbid_unknown_fields=True):
    texts: Annotated[list[Annotated[str, Meta(max_length=MAX_TEXT_LENGTH)]], Meta(max_length=MAX_TEXTS)]
    precision: Rate | None = None
    parents: Annotated[bool | None, Meta(description="Where the category is unsure, give the deepest sure level.")] = (
        None
    )


class Answer(msgspec.Struct, omit_defaults=True):
    """Likeliest first. No categories means that none applies, unless it is `unsure`."""

    categories: tuple[str, ...]
    probabilities: tuple[float, ...]
    ids: Annotated[list[str] | None, Meta(description="Present if the taxonomy gives its categories ids.")] = None
    unsure: Annotated[bool, Meta(description="Present and true if `precision` withheld the answer.")] = False


class Reply(msgspec.Struct):
    """One prediction for each text, in order."""

    predictions: list[Answer]


class Health(msgspec.Struct):
    status: str
    loads: Annotated[int, Meta(description="How many models this server has taken up.")]
    outdated: Annotated[bool, Meta(description="A replacement was refused, so an earlier model answers.")]


class Refusal(msgspec.Struct):
    error: str


REFUSALS = {
    "400": "The body is not JSON of this shape.",
    "401": "The access token is missing or wrong.",
    "403": "The request names another host, or comes from another site's page.",
    "413": f"Over {MAX_TEXTS:,} texts, {MAX_TEXT_LENGTH:,} characters in a text, or {MAX_BODY_BYTES:,} bytes in all.",
}


def openapi(needs_token: bool) -> dict[str, Any]:
    schemas, components = msgspec.json.schema_components(
        [Request, Reply, Health, Refusal], ref_template="#/components/schemas/{name}"
    )
    request, reply, health, refusal = ({"content": {"application/json": {"schema": each}}} for each in schemas)
    refusals = {status: refusal | {"description": cause} for status, cause in REFUSALS.items()}
    predict = {
        "summary": "Categorize texts",
        "requestBody": request | {"required": True},
        "responses": {"200": reply | {"description": "The model's answers."}} | refusals,
        "security": [{"token": []}] if needs_token else [],
    }
    check = {"summary": "Check the server", "responses": {"200": health | {"description": "It is answering."}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "protolabel", "version": version("protolabel")},
        "paths": {"/predict": {"post": predict}, "/health": {"get": check}},
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }
