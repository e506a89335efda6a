"""The gRPC server, and the handshake that tells the host where it is."""

import hmac
import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import grpc  # type: ignore[import-untyped]

from .api import Answer, Model, Plugin
from .training import explain, train_in_child
from .wire import describe, pack_answers, pb, pb_grpc, unpack_batch, unpack_options

PROTOCOL_VERSION = 1
MAX_MESSAGE_BYTES = 1 << 30
SERVING = b"\x08\x01"  # grpc.health.v1.HealthCheckResponse{status: SERVING}


class Service(pb_grpc.PluginServicer):  # type: ignore[misc, name-defined, unused-ignore]
    def __init__(self, plugin: Plugin) -> None:
        self.plugin = plugin
        self.model: Model | None = None
        self.busy = threading.Lock()

    def Describe(self, _request: Any, _context: Any) -> Any:
        return describe(self.plugin)

    def Validate(self, options: Any, _context: Any) -> Any:
        try:
            unpack_options(self.plugin, options)
        except ValueError as error:
            return pb.Problems(problems=[pb.Problem(message=str(error))])
        return pb.Problems()

    def Train(self, chunks: Iterator[Any], context: Any) -> Iterator[Any]:
        with self.long_call(chunks, context) as request:
            yield from train_in_child(self.plugin, request, context.add_callback)

    def Load(self, chunks: Iterator[Any], context: Any) -> Iterator[Any]:
        with self.long_call(chunks, context) as state:
            self.model = self.plugin.load(state)
        # One stream, so that the model is never called from two threads.
        yield pb.Event(chunk=pb.Loaded(streams=1).SerializeToString())

    def Tag(self, batches: Iterator[Any], _context: Any) -> Iterator[Any]:
        for batch in batches:
            try:
                yield pack_answers(self.answer(batch), batch)
            except Exception as error:
                yield pb.Answers(error=explain(error))

    def answer(self, batch: Any) -> list[Answer]:
        if self.model is None:
            raise RuntimeError("no state is loaded")
        utterances = unpack_batch(batch)
        spoken = {i: u for i, u in enumerate(utterances) if u.tokens}
        answers = self.model.tag(list(spoken.values())) if spoken else []
        if len(answers) != len(spoken):
            raise RuntimeError(f"tag gave {len(answers)} answers for {len(spoken)} utterances")
        placed = dict(zip(spoken, answers, strict=True))
        return [placed.get(i) or Answer() for i in range(len(utterances))]

    @contextmanager
    def long_call(self, chunks: Iterator[Any], context: Any) -> Iterator[bytes]:
        request = b"".join(chunk.data for chunk in chunks)
        with self.busy:
            try:
                yield request
            except Exception as error:
                context.abort(grpc.StatusCode.UNKNOWN, explain(error))


class RequireSecret(grpc.ServerInterceptor):  # type: ignore[misc, unused-ignore]
    """Serves only the host. On Windows the plugin listens on a port, which any user of the machine can reach."""

    def intercept_service(self, continuation: Any, details: Any) -> Any:
        given = dict(details.invocation_metadata).get("nluhost-secret", "")
        secret = os.environ.get("NLUHOST_PLUGIN_SECRET", "")
        return continuation(details) if hmac.compare_digest(given.encode(), secret.encode()) else None


def serve(plugin: Plugin) -> NoReturn:
    """Runs the plugin for the host that started this process. Nothing may print to standard output before it."""
    if os.environ.get("NLUHOST_PLUGIN") != "intents-and-slots":
        sys.exit(f"{plugin.name} is an nluhost plugin. To try it, run: nluhost plugin check python {sys.argv[0]}")
    server = grpc.server(
        ThreadPoolExecutor(8),
        interceptors=[RequireSecret()],
        options=[("grpc.max_receive_message_length", MAX_MESSAGE_BYTES)],
    )
    pb_grpc.add_PluginServicer_to_server(Service(plugin), server)
    health = {"Check": grpc.unary_unary_rpc_method_handler(lambda _request, _context: SERVING)}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("grpc.health.v1.Health", health)])

    folder = os.environ["PLUGIN_UNIX_SOCKET_DIR"]
    socket = os.path.join(folder, "plugin")
    if os.name == "nt":
        address = f"tcp|127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    else:
        server.add_insecure_port(f"unix:{socket}")
        address = f"unix|{socket}"
    server.start()
    print(f"1|{PROTOCOL_VERSION}|{address}|grpc", flush=True)

    # The host holds the other end of standard input, which closes however the host ends.
    while os.read(0, 4096):
        pass
    # The host removes the socket once it has connected, but it may have died sooner.
    with suppress(OSError):
        os.remove(socket)
        os.rmdir(folder)
    os._exit(0)
