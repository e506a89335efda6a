"""One run of `nluhost parse --json --requests`, which answers each line with a line."""

import io
import json
import logging
import os
import re
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, cast

from ._errors import Error
from ._request import pieces

# Every system's pipe holds this much, so writing it to an empty one cannot block.
PIPE_BYTES = 4096
PIECE_BYTES = 1 << 16
STOP_SECONDS = 2

log = logging.getLogger("nluhost")


class Process:
    """Takes one call at a time. Only `stop` may be called beside another."""

    def __init__(self, command: list[str]) -> None:
        # In a group of its own, it does not get the Ctrl-C that is meant for Python.
        apart: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        try:
            pipe = subprocess.PIPE
            self._child = subprocess.Popen(command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe, **apart)
        except OSError as error:
            raise Error(f"cannot start {command[0]}: {error.strerror}") from error
        self._program = command[0]
        self._input = cast(io.FileIO, self._child.stdin)
        self._output = io.BufferedReader(cast(io.FileIO, self._child.stdout), PIECE_BYTES)
        self._in_step = True
        self._call = 0
        self._outbox: SimpleQueue[tuple[int, Sequence[bytes]] | None] = SimpleQueue()
        self._last_words: deque[str] = deque(maxlen=30)
        self._listener = threading.Thread(target=self._listen, name="nluhost stderr", daemon=True)
        self._listener.start()
        threading.Thread(target=self._feed, name="nluhost stdin", daemon=True).start()

    def exchange(self, lines: Sequence[bytes]) -> list[dict[str, Any]]:
        if not self._in_step:
            self._catch_up()
        # An exception from here on, such as KeyboardInterrupt, leaves this false.
        self._in_step = False
        if sum(map(len, lines)) + len(lines) <= PIPE_BYTES:
            self._write(lines)
        else:
            self._send(lines)
        answers = [self._read_answer() for _ in lines]
        self._in_step = True
        return answers

    def _catch_up(self) -> None:
        """Drops what is left of an interrupted call, by reading up to the echo of a text that nobody else sends."""
        mark = os.urandom(16).hex().encode()
        self._send([b"", b'{"text":"%b"}' % mark])
        while mark not in self._read_line():
            pass

    def _send(self, lines: Sequence[bytes]) -> None:
        """Has another thread write, since the program reads no more while its answers are unread."""
        self._call += 1
        self._outbox.put((self._call, lines))

    def _feed(self) -> None:
        with self._input:
            for call, lines in iter(self._outbox.get, None):
                for piece in pieces(lines, len(lines), PIECE_BYTES):
                    if call != self._call:
                        break
                    self._write(piece)
                # A large batch must not stay in memory until the next.
                lines = ()

    def _write(self, lines: Sequence[bytes]) -> None:
        rest = memoryview(b"\n".join([*lines, b""]))
        # If the program has ended, reading finds that out and says why.
        with suppress(OSError):
            while rest:
                rest = rest[self._input.write(rest) :]

    def _read_line(self) -> bytes:
        line = self._output.readline()
        if line.endswith(b"\n"):
            return line
        self.stop()
        self._listener.join(STOP_SECONDS)
        said = "\n".join(self._last_words)
        if "unknown flag: --requests" in said:
            raise Error(f"{self._program} is older than this package; use a later release of it")
        raise Error(f"{self._program} ended with status {self._child.returncode}\n{said}".strip())

    def _read_answer(self) -> dict[str, Any]:
        line = self._read_line()
        try:
            return cast(dict[str, Any], json.loads(line.decode()))
        except ValueError:
            raise Error(f"{self._program} printed {line[:100]!r}, which is not an answer of nluhost's") from None

    def _listen(self) -> None:
        with io.TextIOWrapper(cast(io.FileIO, self._child.stderr), "utf-8", "replace") as lines:
            for line in lines:
                # The failure of one text is in its answer too.
                if not re.match(r"nluhost: line \d+: ", line):
                    self._last_words.append(line.rstrip().removeprefix("nluhost: "))
                    log.log(logging.WARNING if line.startswith("warning: ") else logging.INFO, "%s", line.rstrip())

    def alive(self) -> bool:
        return self._child.poll() is None

    def stop(self) -> None:
        """Ends the program, which ends its plugins."""
        self._child.terminate()
        try:
            self._child.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()

    def close(self) -> None:
        self._call += 1
        self._outbox.put(None)
        if not self._in_step:
            # It may be stuck in writing answers that nobody will read.
            self._child.terminate()
            with suppress(OSError):
                self._output.read()
        self.stop()
        self._output.close()

    def disown(self) -> None:
        """Closes a forked child's copies of the pipes, so that the program still ends with the parent."""
        self._input.close()
        self._output.raw.close()
        # It is not this process's child, so there is nothing to wait for or to warn of.
        self._child.returncode = 0
