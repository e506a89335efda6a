"""The messages of plugin.proto, made from its compiled descriptor.

Generated code would tie this package to some versions of protobuf, and clash with any other plugin.proto.
"""

from importlib.resources import files
from types import SimpleNamespace
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_compiled = descriptor_pb2.FileDescriptorSet.FromString((files(__package__) / "plugin.binpb").read_bytes())
_messages = message_factory.GetMessages(_compiled.file, descriptor_pool.DescriptorPool())

pb: Any = SimpleNamespace(**{message.DESCRIPTOR.name: message for message in _messages.values()})
SERVICE: Any = pb.Empty.DESCRIPTOR.file.services_by_name["Plugin"]
