"""One request to a chat endpoint through the official client, and what can go wrong with it."""

import json
import re
import ssl
import time
from dataclasses import dataclass, field
from typing import Any

import msgspec

from pipeline.errors import UserError
from pipeline.files.notes import quoted
from pipeline.labelling.machines.endpoint import KEY_VARIABLE, Endpoint

RETRIES = 3  # by the client, which backs off and honours Retry-After
MOST_REPLY_TOKENS, MOST_REPLY_BYTES = 4096, 2_000_000
BYTES_PER_TOKEN = 3.5
HEADERS = {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "protolabel"}
HEADERS["X-Stainless-Raw-Response"] = "stream"  # the client reads this back, to leave the body to us
# Not every endpoint takes these. One that its error names is left out from then on.
OPTIONAL = {"temperature": "temperature", "max_tokens": "max_tokens", "response_format": "response.format|schema"}
CUT_OFF, REFUSED, MALFORMED = "the reply was cut off", "the model refused", "the reply was not in the form asked for"
# Without a schema to hold it, a model may think aloud first, or put its JSON in a code block.
WRAPPED = re.compile(r"\s*(?:<think>.*?</think>\s*)?(?:```(?:json)?)?(.*?)(?:```\s*)?", re.DOTALL)


class BadReply(Exception):
    """The endpoint works, but gave nothing usable. Asking about less at once may help."""


class NoReply(Exception):
    """The endpoint is busy, failing or silent, even after the retries."""


@dataclass(frozen=True)
class Prompt:
    """People's text stands only inside JSON."""

    instructions: str
    data: object
    schema: dict[str, Any]

    @property
    def messages(self) -> list[Any]:
        return [{"role": "system", "content": self.instructions}, {"role": "user", "content": as_json(self.data)}]

    @property
    def tokens(self) -> int:
        """Roughly, since each model has its own tokenizer."""
        return round(len(str(self).encode()) / BYTES_PER_TOKEN)

    def __str__(self) -> str:
        parts = [*((each["role"], each["content"]) for each in self.messages), ("reply schema", as_json(self.schema))]
        return "\n\n".join(f"[{title}]\n{text}" for title, text in parts)


def as_json(value: object) -> str:
    """`<` is escaped, because some servers read `<|im_end|>` in a text as the end of the message."""
    return json.dumps(value, ensure_ascii=False).replace("<", "\\u003c")


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


@dataclass
class _Message:
    content: str | None = None
    refusal: str | None = None


@dataclass
class _Choice:
    message: _Message = field(default_factory=_Message)
    finish_reason: str | None = None


@dataclass
class _Completion:
    choices: list[_Choice]


class Chat:
    """Safe to share between threads."""

    def __init__(self, endpoint: Endpoint) -> None:
        try:
            import openai
        except ImportError as error:
            raise UserError(
                'This needs the OpenAI client. In protolabel\'s folder: pip install ".[suggest]"'
            ) from error
        self.endpoint, self._key, self._declined = endpoint, endpoint.key(), set[str]()
        # Left alone, the client would follow redirects, use proxies, and send what OPENAI_* variables hold.
        connection = openai.DefaultHttpxClient(
            trust_env=False,
            follow_redirects=False,
            verify=ssl.create_default_context(),
            event_hooks={"request": [self._set_headers]},
        )
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key="unused",
            timeout=endpoint.timeout,
            max_retries=RETRIES,
            http_client=connection,
        )

    def close(self) -> None:
        self._client.close()

    def ask(self, prompt: Prompt) -> dict[str, Any]:
        """The reply's JSON object. Raises BadReply, NoReply, or a UserError where asking again is pointless."""
        try:
            choice = msgspec.json.decode(self._send(prompt), type=_Completion).choices[0]
            if choice.message.refusal or choice.finish_reason == "content_filter":
                raise BadReply(REFUSED)
            if choice.finish_reason == "length":
                raise BadReply(CUT_OFF)
            content = WRAPPED.fullmatch(choice.message.content or "")
            return msgspec.json.decode(content[1] if content else "", type=dict[str, Any])
        except (msgspec.DecodeError, UnicodeError, IndexError, RecursionError):
            raise BadReply(MALFORMED) from None

    def _send(self, prompt: Prompt) -> bytes:
        import httpx2
        import openai

        reply_format = {
            "type": "json_schema",
            "json_schema": {"name": "reply", "strict": True, "schema": prompt.schema},
        }
        wanted = {"temperature": 0, "max_tokens": MOST_REPLY_TOKENS, "response_format": reply_format}
        options: dict[str, Any] = {name: value for name, value in wanted.items() if name not in self._declined}
        create = self._client.chat.completions.with_streaming_response.create
        # Errors are raised `from None`, since the client's own may quote the key.
        try:
            with create(model=self.endpoint.model, messages=prompt.messages, **options) as response:
                body, deadline = bytearray(), time.monotonic() + self.endpoint.timeout
                for part in response.iter_bytes():  # the client's time-out never ends a reply that trickles on
                    body += part
                    if len(body) > MOST_REPLY_BYTES:
                        raise BadReply(MALFORMED)
                    if time.monotonic() > deadline:
                        raise httpx2.ReadTimeout("")
                return bytes(body)
        except (openai.APITimeoutError, httpx2.TimeoutException):
            raise NoReply(f"no reply came within {self.endpoint.timeout:g} seconds") from None
        except openai.APIConnectionError as error:
            raise NoReply(f"the connection failed ({self._without_key(str(error.__cause__))})") from None
        except httpx2.HTTPError:
            raise BadReply(CUT_OFF) from None
        except openai.APIStatusError as error:
            said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            status, reason = error.status_code, self._without_key(str(said or ""))
        if status in (400, 422) and (named := {name for name in options if re.search(OPTIONAL[name], reason)}):
            self._declined |= named
            return self._send(prompt)
        raise self._failure(status, reason)

    def _failure(self, status: int, reason: str) -> Exception:
        if status in (401, 403):  # their text tends to quote a part of the key
            variable = self.endpoint.key_variable
            advice = f"Check the key in {variable}" if variable else f"No key was sent: set {KEY_VARIABLE} for it"
            return UserError(f"The endpoint denied access (status {status}). {advice}.")
        problem = f"status {status}, {quoted(reason, 160)}" if reason else f"status {status}"
        if status in (408, 409, 429) or status >= 500:
            return NoReply(f"the endpoint gave {problem}")
        if status in (400, 413, 422):
            return BadReply(f"the endpoint gave {problem}")
        if status < 400:
            return UserError("The endpoint redirects, and texts go only where you name. Give the final address.")
        return UserError(f"The endpoint gave {problem}. Check the model's name, and the address: most end in /v1.")

    def _set_headers(self, request: Any) -> None:
        request.headers.clear()
        request.headers.update(
            HEADERS | {"Host": request.url.netloc.decode(), "Content-Length": str(len(request.content))}
        )
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text
