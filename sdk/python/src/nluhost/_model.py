"""The client's one class."""

import os
import weakref
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, Self, Unpack, cast

from ._errors import BatchError, Error, ParseError
from ._local import Local, parse_command
from ._remote import Remote
from ._request import Context, encode_context, encode_text
from ._results import Result


class Transport(Protocol):
    def exchange(self, texts: Sequence[bytes], context: bytes) -> list[dict[str, Any]]:
        """Returns an answer for each text. That of a text that failed has the key "error"."""

    def after_fork(self) -> None:
        """Lets go of what belongs to the parent process."""

    def close(self) -> None: ...


_transports: weakref.WeakSet[Transport] = weakref.WeakSet()


def _after_fork() -> None:
    for transport in _transports:
        transport.after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


class Model:
    """A loaded model, which any number of threads may share. Get one from `Model.load`."""

    def __init__(self, transport: Transport) -> None:
        if isinstance(transport, str | os.PathLike):
            raise TypeError("to open a model, call Model.load(path)")
        self._transport = transport
        _transports.add(transport)
        # This also runs when the model is collected, and when the interpreter exits.
        self._close = weakref.finalize(self, transport.close)

    @classmethod
    def load(
        cls,
        source: str | os.PathLike[str],
        *,
        binary: str | os.PathLike[str] | None = None,
        config: str | os.PathLike[str] | None = None,
        flags: Sequence[str] = (),
        token: str | None = None,
        name: str | None = None,
        timeout: float = 120,
    ) -> Self:
        """Opens a model file, or the model of the server at an http:// or https:// URL.

        For a file, `binary` is the nluhost program: by default $NLUHOST_BINARY, or else the one on the PATH.
        `config` starts plugins that are not built in, and `flags` are further flags of `nluhost parse`.

        For a server, `token` is its token, `name` chooses among its models, and `timeout` is how many seconds
        it may stay silent.
        """
        if isinstance(source, str) and source.lower().startswith(("http://", "https://")):
            if binary or config or flags:
                raise ValueError("binary, config and flags are for a model file, and this is a server's URL")
            return cls(Remote(source, token, name, timeout))
        if token or name:
            raise ValueError("token and name are for a server, whose URL starts with http:// or https://")
        return cls(Local(parse_command(source, binary, config, flags)))

    def parse(self, text: str, **context: Unpack[Context]) -> Result:
        """Finds the intent and entities of a text, or raises ParseError."""
        [result] = self._answer([text], context)
        if isinstance(result, ParseError):
            raise result
        return result

    def parse_batch(self, texts: Iterable[str], **context: Unpack[Context]) -> list[Result]:
        """Parses any number of texts, in order. If some fail it raises BatchError, which holds the rest."""
        if isinstance(texts, str | bytes):
            raise TypeError("parse_batch takes a list of texts; for one text, call parse")
        results = self._answer(texts, context)
        if any(isinstance(result, ParseError) for result in results):
            raise BatchError(results)
        return cast(list[Result], results)

    def _answer(self, texts: Iterable[str], context: Context) -> list[Result | ParseError]:
        if not self._close.alive:
            raise Error("the model is closed")
        members = encode_context(context)
        encoded = [encode_text(text) for text in texts]
        answers = iter(self._transport.exchange([text for text in encoded if isinstance(text, bytes)], members))
        return [_result(next(answers)) if isinstance(text, bytes) else text for text in encoded]

    def close(self) -> None:
        """Ends the model's processes, or closes its connections."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _result(answer: dict[str, Any]) -> Result | ParseError:
    return ParseError(answer["error"]) if "error" in answer else Result(answer)
