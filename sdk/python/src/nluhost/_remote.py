"""Calls `nluhost serve` over HTTP."""

import json
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from ssl import SSLEOFError
from typing import Any
from urllib.parse import urlencode, urlsplit

from ._errors import Error, ServerError
from ._request import pieces, request

BATCH_TEXTS = 1000
# The server takes 4 MiB, but nginx in front of it takes 1 MiB unless it is told otherwise.
BATCH_BYTES = 1_000_000
BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
# The seconds to wait before each further try at a busy server.
PAUSES = (0.25, 1, 2)


class Remote:
    def __init__(self, url: str, token: str | None, name: str | None, timeout: float) -> None:
        parts = urlsplit(url)
        if not parts.hostname or parts.query or "@" in parts.netloc:
            raise ValueError("write the URL like http://localhost:5005, and give token= and name= apart from it")
        if token and not token.isprintable():
            raise ValueError("the token holds a line break or another control character")
        self._url = url
        kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._connect = partial(kind, parts.hostname, parts.port or kind.default_port, timeout=timeout)
        self._prefix = parts.path.rstrip("/")
        self._query = "?" + urlencode({"model": name}) if name else ""
        self._headers = {"Content-Type": b"application/json"}
        if token:
            self._headers["Authorization"] = f"Bearer {token}".encode()
        self._idle: deque[HTTPConnection] = deque()
        self._closed = False
        try:
            self._call("/status", None, "model_id")
        except BaseException:
            self.close()
            raise

    def exchange(self, texts: Sequence[bytes], context: bytes) -> list[dict[str, Any]]:
        if len(texts) == 1:
            # The server keeps lone texts from waiting behind batches.
            return [self._parse(request(texts[0], context))]
        answers: list[dict[str, Any]] = []
        for piece in pieces(texts, BATCH_TEXTS, BATCH_BYTES - len(context)):
            body = b'{%b"texts":[%b]}' % (context, b",".join(piece))
            answers += self._call("/model/parse/batch", body, "results")["results"]
        return answers

    def _parse(self, body: bytes) -> dict[str, Any]:
        try:
            return self._call("/model/parse", body, "text")
        except ServerError as error:
            # These are the failures that a batch would have given in the text's place.
            if error.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.INTERNAL_SERVER_ERROR):
                return {"error": str(error)}
            raise

    def _call(self, route: str, body: bytes | None, key: str) -> dict[str, Any]:
        """Returns the JSON object that the server answers, which must have the key."""
        pauses = iter(PAUSES)
        while True:
            status, content = self._round_trip(route, body)
            if status not in BUSY or (pause := next(pauses, None)) is None:
                break
            time.sleep(pause)
        answer = None
        with suppress(ValueError):
            answer = json.loads(content)
        if isinstance(answer, dict):
            if status == HTTPStatus.OK and key in answer:
                return answer
            if "message" in answer:
                raise ServerError(f"{self._url} answered {status}: {answer['message']}", status)
        raise ServerError(f"{self._url} answered {status} to {route}, and not as nluhost does", status)

    def _round_trip(self, route: str, body: bytes | None) -> tuple[int, bytes]:
        try:
            # The server may have closed an idle connection. Parsing changes nothing, so it is safe to ask again.
            with suppress(IndexError, ConnectionError, SSLEOFError):
                return self._ask(self._idle.pop(), route, body)
            return self._ask(self._connect(), route, body)
        except (OSError, HTTPException) as error:
            raise Error(f"no answer from {self._url}: {error}") from error

    def _ask(self, connection: HTTPConnection, route: str, body: bytes | None) -> tuple[int, bytes]:
        try:
            connection.request("POST" if body else "GET", self._prefix + route + self._query, body, self._headers)
            with connection.getresponse() as response:
                answer = response.status, response.read()
        except BaseException:
            # Its next answer would be that of this request.
            connection.close()
            raise
        self._idle.append(connection)
        if self._closed:
            self._drop_idle()
        return answer

    def _drop_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def after_fork(self) -> None:
        self._drop_idle()

    def close(self) -> None:
        self._closed = True
        self._drop_idle()
