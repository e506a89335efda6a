"""Finds the nluhost program, and keeps one process of it running."""

import os
import shutil
import threading
from collections.abc import Sequence
from typing import Any

from ._errors import Error
from ._process import Process
from ._request import request

BINARY_VARIABLE = "NLUHOST_BINARY"


def find_binary(given: str | os.PathLike[str] | None) -> str:
    named = given or os.environ.get(BINARY_VARIABLE)
    if found := shutil.which(os.path.expanduser(named or "nluhost")):
        return os.path.abspath(found)
    if named:
        raise Error(f"{'binary' if given else BINARY_VARIABLE} names {named}, which is not a program that can be run")
    raise Error(
        f"the nluhost program is not on the PATH; put it there, set {BINARY_VARIABLE} to its path, "
        "or give Model.load binary=PATH or a server's URL"
    )


def parse_command(
    model: str | os.PathLike[str],
    binary: str | os.PathLike[str] | None,
    config: str | os.PathLike[str] | None,
    flags: Sequence[str],
) -> list[str]:
    if isinstance(flags, str):
        raise TypeError('flags is a list, such as ["--threshold", "0.5"]')
    # Paths are absolute because a later process may start from another working directory.
    paths = {"model": model, "config": config}
    named = [f"--{flag}={os.path.abspath(os.path.expanduser(path))}" for flag, path in paths.items() if path]
    return [find_binary(binary), "parse", "--json", "--requests", "--quiet", *named, *flags]


class Local:
    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._turn = threading.Lock()
        self._closed = False
        self._process: Process | None = None
        try:
            # The first answer shows that the model has loaded.
            self.exchange([b'""'], b"")
        except BaseException:
            self.close()
            raise

    def exchange(self, texts: Sequence[bytes], context: bytes) -> list[dict[str, Any]]:
        lines = [request(text, context) for text in texts]
        with self._turn:
            try:
                if not self._closed:
                    return self._running().exchange(lines)
            except Error:
                if not self._closed:
                    raise
            finally:
                if self._closed:
                    self._release()
        raise Error("the model is closed")

    def _running(self) -> Process:
        if self._process is None or not self._process.alive():
            self._release()
            self._process = Process(self._command)
        return self._process

    def _release(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()

    def after_fork(self) -> None:
        if self._process:
            self._process.disown()
        self._turn, self._process = threading.Lock(), None

    def close(self) -> None:
        self._closed = True
        if process := self._process:
            process.stop()
        # A call under way releases the process itself. It cannot be waited for: a signal may have interrupted it.
        if self._turn.acquire(blocking=False):
            try:
                self._release()
            finally:
                self._turn.release()
