"""Runs `fit`, `train` and `discover` in a child process.

Native code may hold the interpreter's lock for minutes. In the plugin's own process that would silence the
health check, and the host would take it for frozen. A child can also be stopped at any moment.
"""

import multiprocessing
import os
import pickle
import random
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing import reduction
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from ._contract import pb
from ._options import read_options
from ._pack import pack_discovery, pack_fitted, pack_trained
from ._unpack import NOT_INHERITED, unpack_corpus, unpack_training, valid_text

CHUNK_BYTES = 1 << 20
INHERITED = "/dev/fd/"
# The exit status of a child that came to `serve` when it imported the script.
UNGUARDED = 86

CODECS: dict[str, tuple[Callable[..., Any], Callable[[Any], bytes]]] = {
    "fit": (unpack_training, pack_fitted),
    "train": (unpack_training, pack_trained),
    "discover": (unpack_corpus, pack_discovery),
}


@dataclass
class Work:
    name: str
    function: Callable[[Any, Any], Any] | None
    options: type[Any]

    def check(self) -> None:
        try:
            pickle.dumps(self)
        except (AttributeError, TypeError, pickle.PicklingError) as error:
            raise TypeError(f"{self.name} and the options must be defined at the top of a module ({error})") from None


class Inherited:
    """A descriptor that stays open in the child, under the same number, when it is among the child's arguments."""

    def __init__(self, path: str) -> None:
        if not os.path.exists(path):
            raise RuntimeError(NOT_INHERITED)
        self.number = int(path.removeprefix(INHERITED))

    def __reduce__(self) -> tuple[Any, ...]:
        if sys.platform != "win32":
            reduction.DupFd(self.number)
        return int, (self.number,)


def _shared_files(request: bytes) -> list[Inherited]:
    paths = {blob.file for f in pb.Job.FromString(request).batch.features for blob in (f.rows_blob, f.vectors_blob)}
    return [Inherited(path) for path in paths if path.startswith(INHERITED)]


def run_in_child(work: Work, request: bytes, on_cancel: Callable[[Callable[[], None]], bool]) -> Iterator[Any]:
    """Yields the events of a long call. `on_cancel` takes a function to call, and is false if it is too late."""
    # The child must import nothing from the working directory, and order its sets alike on every run.
    os.environ.update(PYTHONSAFEPATH="1", PYTHONHASHSEED="0")
    spawn = multiprocessing.get_context("spawn")
    events, sender = spawn.Pipe()
    child = spawn.Process(target=_run, args=(work, sender, _shared_files(request)))
    child.start()
    sender.close()
    try:
        if not on_cancel(child.kill):
            return
        # As an argument, a large request would block `start` for good if the child died before reading it.
        events.send_bytes(request)
        while (message := events.recv()) is not None:
            if isinstance(message, str):
                raise RuntimeError(message)
            yield pb.Event(**message)
    except (EOFError, ConnectionError):
        child.join()
        if child.exitcode == UNGUARDED:
            raise RuntimeError('call serve under `if __name__ == "__main__":`') from None
        raise RuntimeError(f"the training process ended with status {child.exitcode}") from None
    finally:
        child.kill()
        child.join()
        events.close()


def _run(work: Work, events: Connection, _files: object) -> None:
    """Sends the fields of each event, then None; or the text of an error."""
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    print_at_once()
    sending = threading.Lock()

    def send(message: object) -> None:
        with sending:
            events.send(message)

    try:
        job = pb.Job.FromString(events.recv_bytes())
        if work.function is None:
            raise RuntimeError(f"it has no {work.name} function")
        random.seed(job.seed)
        np.random.seed(job.seed % 2**32)
        unpack, pack = CODECS[work.name]
        data = unpack(job, lambda **fields: send(fields))
        reply = pack(work.function(data, read_options(work.options, job.options.json)))
        for start in range(0, len(reply), CHUNK_BYTES):
            send({"chunk": reply[start : start + CHUNK_BYTES]})
        send(None)
    except Exception as error:
        send(explain(error))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def print_at_once() -> None:
    """A plugin is killed, never asked to stop, so what it left in a buffer would be lost."""
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(line_buffering=True)


def explain(error: Exception) -> str:
    """Logs an error's traceback, and returns a line for the user."""
    traceback.print_exception(error)
    message = valid_text(error)[:1000]
    if message and type(error) in (ValueError, RuntimeError):
        return message
    return f"{type(error).__name__}: {message} (--verbose shows where)"
