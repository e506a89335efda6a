"""Answers the calls of plugin.proto. The methods have its names."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc

from ._contract import pb
from ._inputs import Batch
from ._jobs import CODECS, Work, explain, run_in_child
from ._options import find_problems
from ._outputs import Answer, Features
from ._pack import one_each, pack_answers, pack_features
from ._plugin import Plugin, describe, load_model
from ._unpack import unpack_batch, unpack_opening


class Service:
    def __init__(self, plugin: Plugin) -> None:
        self.plugin = plugin
        self.description = describe(plugin)
        self.work = {name: Work(name, getattr(plugin, name), plugin.options) for name in CODECS}
        for work in self.work.values():
            work.check()
        self.model: Any = None
        self.busy = threading.Lock()

    def Describe(self, _request: Any, _context: Any) -> Any:
        return self.description

    def Validate(self, options: Any, _context: Any) -> Any:
        try:
            return pb.Problems(problems=find_problems(self.plugin.options, options.json))
        except Exception as error:
            return pb.Problems(problems=[pb.Problem(message=explain(error))])

    def Fit(self, chunks: Iterator[Any], context: Any) -> Iterator[Any]:
        return self.run("fit", chunks, context)

    def Train(self, chunks: Iterator[Any], context: Any) -> Iterator[Any]:
        return self.run("train", chunks, context)

    def Discover(self, chunks: Iterator[Any], context: Any) -> Iterator[Any]:
        return self.run("discover", chunks, context)

    def Load(self, chunks: Iterator[Any], context: Any) -> Iterator[Any]:
        """Serves a host of the first release."""
        with self.long_call(chunks, context) as state:
            yield self.open(pb.Opening(state=pb.Blob(data=state)))

    def Open(self, chunks: Iterator[Any], context: Any) -> Iterator[Any]:
        with self.long_call(chunks, context) as request:
            yield self.open(pb.Opening.FromString(request))

    def Featurize(self, batches: Iterator[Any], _context: Any) -> Iterator[Any]:
        return self.answer(batches, self.featurize, pb.Vectors)

    def Tag(self, batches: Iterator[Any], _context: Any) -> Iterator[Any]:
        return self.answer(batches, self.tag, pb.Answers)

    def run(self, name: str, chunks: Iterator[Any], context: Any) -> Iterator[Any]:
        with self.long_call(chunks, context) as request:
            yield from run_in_child(self.work[name], request, context.add_callback)

    @contextmanager
    def long_call(self, chunks: Iterator[Any], context: Any) -> Iterator[bytes]:
        request = b"".join(chunk.data for chunk in chunks)
        with self.busy:
            try:
                yield request
            except Exception as error:
                context.abort(grpc.StatusCode.UNKNOWN, explain(error))

    def open(self, opening: Any) -> Any:
        self.model = load_model(self.plugin, *unpack_opening(opening))
        # One stream, so that the model is never called from two threads.
        loaded = pb.Loaded(streams=1, batch_tokens=getattr(self.model, "batch_tokens", 0))
        return pb.Event(chunk=loaded.SerializeToString())

    def answer(self, batches: Iterator[Any], method: Callable[[Batch], Any], reply: Any) -> Iterator[Any]:
        for batch in batches:
            try:
                if self.model is None:
                    raise RuntimeError("no model is loaded; load must return one")
                yield method(unpack_batch(batch))
            except Exception as error:
                yield reply(error=explain(error))

    def featurize(self, batch: Batch) -> Any:
        returned = self.model.featurize(batch) if batch else []
        return pack_features(one_each("featurize", returned, Features, len(batch)), batch)

    def tag(self, batch: Batch) -> Any:
        spoken = [utterance for utterance in batch if utterance.tokens]
        count = len(spoken)
        answers = iter(one_each("tag", self.model.tag(spoken) if spoken else [], Answer, count))
        return pack_answers([next(answers) if utterance.tokens else Answer() for utterance in batch], batch)
