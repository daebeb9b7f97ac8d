"""Where requests go, and which key may go with them. There is no default endpoint."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from pipeline.errors import UserError
from pipeline.normalise import collapse

ENDPOINT_VARIABLE, MODEL_VARIABLE, KEY_VARIABLE = "PROTOLABEL_ENDPOINT", "PROTOLABEL_MODEL", "PROTOLABEL_API_KEY"
OPENAI_ORIGIN = "https://api.openai.com"  # only ever compared with: it is whom OPENAI_API_KEY is for
TIMEOUT_SECONDS = 60.0
PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    timeout: float = TIMEOUT_SECONDS

    def __str__(self) -> str:
        return f"{self.model} at {self.url}"

    @property
    def key_variable(self) -> str | None:
        """A key goes only to the host that it was set for."""
        meant_for = {
            KEY_VARIABLE: os.environ.get(ENDPOINT_VARIABLE) or self.url,
            "OPENAI_API_KEY": os.environ.get("OPENAI_BASE_URL") or OPENAI_ORIGIN,
        }
        here = _origin(self.url)
        return next((name for name, url in meant_for.items() if os.environ.get(name) and _origin(url) == here), None)

    def key(self) -> str:
        key = os.environ[self.key_variable].strip() if self.key_variable else ""
        if not (key.isascii() and key.isprintable()):
            raise UserError(f"{self.key_variable} holds characters that no key has. Set it again.")
        return key


def endpoint_if_named(url: str | None = None, model: str | None = None) -> Endpoint | None:
    return endpoint_named(url, model) if url or os.environ.get(ENDPOINT_VARIABLE) else None


def endpoint_named(url: str | None = None, model: str | None = None, timeout: float = TIMEOUT_SECONDS) -> Endpoint:
    """What is not given comes from the environment, never from a project's files, which someone else may have made."""
    url = (os.environ.get(ENDPOINT_VARIABLE, "") if url is None else url).strip()
    model = collapse(os.environ.get(MODEL_VARIABLE, "") if model is None else model)
    if not url:
        raise UserError(
            f"No endpoint is named, so nothing was sent. Give --endpoint URL --model NAME, or set {ENDPOINT_VARIABLE} "
            f"and {MODEL_VARIABLE}."
        )
    # The address is not repeated in these messages, since it may hold a key.
    if any(mark in url for mark in "@?#"):
        raise UserError(f"The endpoint's address may not hold a password or parameters. Put a key in {KEY_VARIABLE}.")
    if _origin(url) is None:
        raise UserError("The endpoint is no web address. Give one such as http://127.0.0.1:8080/v1.")
    if not model:
        raise UserError(f"No model is named, so nothing was sent. Give --model NAME, or set {MODEL_VARIABLE}.")
    if not timeout > 0:
        raise UserError("The time-out must be more than 0 seconds.")
    return Endpoint(url.rstrip("/").removesuffix("/chat/completions"), model, timeout)


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url.strip())
        is_plain = url.isprintable() and not set(url.strip()) & set(" \\")
        return (
            (parts.scheme, parts.hostname, parts.port or PORTS[parts.scheme])
            if parts.hostname and is_plain and parts.scheme in PORTS
            else None
        )
    except ValueError:
        return None
