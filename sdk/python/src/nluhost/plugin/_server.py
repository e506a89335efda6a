"""The gRPC server, and the handshake that tells the host where it is."""

import hmac
import multiprocessing
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NoReturn

import grpc

from ._contract import SERVICE, pb
from ._jobs import UNGUARDED, print_at_once
from ._plugin import Plugin
from ._service import Service

PROTOCOL_VERSION = 1
MAX_MESSAGE_BYTES = 1 << 30
SERVING = b"\x08\x01"  # grpc.health.v1.HealthCheckResponse{status: SERVING}


def _handlers(service: Service) -> list[Any]:
    methods = {}
    for method in SERVICE.methods:
        handler = (
            grpc.stream_stream_rpc_method_handler if method.server_streaming else grpc.unary_unary_rpc_method_handler
        )
        read, write = getattr(pb, method.input_type.name), getattr(pb, method.output_type.name)
        methods[method.name] = handler(getattr(service, method.name), read.FromString, write.SerializeToString)
    health = {"Check": grpc.unary_unary_rpc_method_handler(lambda _request, _context: SERVING)}
    return [
        grpc.method_handlers_generic_handler(SERVICE.full_name, methods),
        grpc.method_handlers_generic_handler("grpc.health.v1.Health", health),
    ]


class RequireSecret:
    """Serves only the host. On Windows the plugin listens on a port, which any user of the machine can reach."""

    def intercept_service(self, continuation: Any, details: Any) -> Any:
        given = dict(details.invocation_metadata).get("nluhost-secret", "")
        secret = os.environ.get("NLUHOST_PLUGIN_SECRET", "")
        return continuation(details) if hmac.compare_digest(given.encode(), secret.encode()) else None


def serve(plugin: Plugin) -> NoReturn:
    """Runs the plugin for the host that started this process. Nothing may print to standard output before it."""
    if os.environ.get("NLUHOST_PLUGIN") != "intents-and-slots":
        sys.exit(f"{plugin.name} is an nluhost plugin. To try it, run: nluhost plugin check python {sys.argv[0]}")
    # A child that trains imports the script again.
    if multiprocessing.current_process().name != "MainProcess":
        sys.exit(UNGUARDED)
    try:
        service = Service(plugin)
    except TypeError as error:
        sys.exit(f"plugin {plugin.name}: {error}")
    server = grpc.server(
        ThreadPoolExecutor(8),
        handlers=_handlers(service),
        interceptors=[RequireSecret()],
        options=[("grpc.max_receive_message_length", MAX_MESSAGE_BYTES)],
    )
    folder = os.environ["PLUGIN_UNIX_SOCKET_DIR"]
    socket = os.path.join(folder, "plugin")
    if os.name == "nt":
        address = f"tcp|127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    else:
        server.add_insecure_port(f"unix:{socket}")
        address = f"unix|{socket}"
    server.start()
    print(f"1|{PROTOCOL_VERSION}|{address}|grpc", flush=True)
    print_at_once()

    # The host holds the other end of standard input, which closes however the host ends.
    while os.read(0, 4096):
        pass
    # The host removes the socket once it has connected, but it may have died sooner.
    with suppress(OSError):
        os.remove(socket)
        os.rmdir(folder)
    os._exit(0)
