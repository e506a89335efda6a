"""Turns a text and its context into the JSON that the program and the server both read."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from json.encoder import encode_basestring
from typing import Any, TypedDict

from ._errors import ParseError

# The host's own limit. A longer text is refused here, since it might not even fit in a request.
MAX_TEXT_LENGTH = 10_000


class Context(TypedDict, total=False):
    """What a caller may say beside a text. None is the same as saying nothing."""

    expected_slot: str | None
    """The slot that the dialogue asked for, such as "city" or "city:to"."""
    expected_intents: Iterable[str] | None
    """Intents to favour, without barring others."""
    allowed_intents: Iterable[str] | None
    """The only intents that may be answered, beside the fallback."""
    reference_time: datetime | str | None
    """What "tomorrow" counts from: a datetime with a time zone, or RFC 3339."""
    timezone: str | None
    """The IANA zone of dates and times."""
    segments: bool
    explain: bool


def encode_context(context: Context) -> bytes:
    """Gives the members of a JSON object, each followed by a comma."""
    members = b""
    for key, value in context.items():
        if key not in Context.__annotations__:
            raise TypeError(f"there is no argument {key!r}; use {', '.join(Context.__annotations__)}")
        if value is not None:
            members += f'"{key}":{json.dumps(_plain(key, value))},'.encode()
    return members


def _plain(key: str, value: Any) -> Any:
    if key.endswith("_intents"):
        return [value] if isinstance(value, str) else list(value)
    if isinstance(value, datetime):
        if value.utcoffset() is None:
            raise ValueError("reference_time has no time zone; give it a tzinfo, or call its astimezone()")
        return value.isoformat()
    return value


def encode_text(text: object) -> bytes | ParseError:
    """Gives a JSON string on one line, or the reason that the text cannot be sent."""
    if not isinstance(text, str):
        return ParseError(f"the text must be a str, not {type(text).__name__}")
    if len(text) > MAX_TEXT_LENGTH:
        return ParseError(f"the text is longer than the limit of {MAX_TEXT_LENGTH} characters; split it into sentences")
    try:
        return encode_basestring(text).encode()
    except UnicodeEncodeError:
        return ParseError("the text holds a lone surrogate, which is not a character; check how it was decoded")


def request(text: bytes, context: bytes) -> bytes:
    return b'{%b"text":%b}' % (context, text)


def pieces(texts: Sequence[bytes], most_texts: int, most_bytes: int) -> Iterable[Sequence[bytes]]:
    """Cuts texts into runs within both limits, counting a byte for each separator."""
    start = size = 0
    for i, text in enumerate(texts):
        if i > start and (i - start == most_texts or size + len(text) + 1 > most_bytes):
            yield texts[start:i]
            start, size = i, 0
        size += len(text) + 1
    if texts:
        yield texts[start:]
