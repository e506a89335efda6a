"""Trains in a child process.

Native code may hold the interpreter's lock for minutes. In the plugin's own process that would silence the
health check, and the host would take it for frozen. A child can also be stopped at any moment.
"""

import multiprocessing
import os
import random
import threading
import traceback
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from .api import Plugin, Training
from .wire import pb, unpack_batch, unpack_options

CHUNK_BYTES = 1 << 20


def train_in_child(plugin: Plugin, request: bytes, on_cancel: Callable[[Callable[[], None]], bool]) -> Iterator[Any]:
    """Yields the events of a Train call. `on_cancel` takes a function to call, and is false if it is too late."""
    # The child must import nothing from the working directory, and order its sets alike on every run.
    os.environ.update(PYTHONSAFEPATH="1", PYTHONHASHSEED="0")
    spawn = multiprocessing.get_context("spawn")
    events, sender = spawn.Pipe(duplex=False)
    child = spawn.Process(target=run, args=(plugin, request, sender))
    child.start()
    sender.close()
    try:
        if not on_cancel(child.kill):
            return
        while (message := events.recv()) is not None:
            if isinstance(message, str):
                raise RuntimeError(message)
            yield pb.Event(**message)
    except EOFError:
        child.join()
        raise RuntimeError(f"the training process ended with status {child.exitcode}") from None
    finally:
        child.kill()
        child.join()
        events.close()


def run(plugin: Plugin, request: bytes, events: Connection) -> None:
    """Sends the fields of each event, then None; or the text of an error."""
    threading.Thread(target=exit_with_parent, daemon=True).start()
    try:
        job = pb.Job.FromString(request)
        random.seed(job.seed)
        np.random.seed(job.seed % 2**32)
        state = plugin.train(unpack_training(job, events), unpack_options(plugin, job.options))
        reply = pb.State(data=state, idle=state is None).SerializeToString()
        for start in range(0, len(reply), CHUNK_BYTES):
            events.send({"chunk": reply[start : start + CHUNK_BYTES]})
        events.send(None)
    except Exception as error:
        events.send(explain(error))


def unpack_training(job: Any, events: Connection) -> Training:
    utterances = unpack_batch(job.batch)
    for utterance, intent in zip(utterances, job.intents, strict=True):
        utterance.intent = intent
    lookups: dict[str, list[str]] = {}
    for lookup in job.lookups:
        lookups.setdefault(lookup.name, []).extend(lookup.entries)
    return Training(
        utterances=[u for u in utterances if u.tokens],
        seed=job.seed,
        language=job.language,
        lookups=lookups,
        progress=lambda task, done, total: events.send({"task": task, "done": done, "total": total}),
        warn=lambda message: events.send({"warning": message}),
    )


def exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def explain(error: Exception) -> str:
    """Logs an error's traceback, and returns a line for the user."""
    traceback.print_exception(error)
    if type(error) in (ValueError, RuntimeError):
        return str(error)[:1000]
    return f"{type(error).__name__}: {error!s:.1000} (--verbose shows where)"
