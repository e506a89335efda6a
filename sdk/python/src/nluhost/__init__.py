"""Parses text with an nluhost model. To write a plugin, import `nluhost.plugin` instead."""

from ._errors import BatchError, Error, ParseError, ServerError
from ._model import Model
from ._request import Context
from ._results import Entity, Intent, Result, Segment, Word

__all__ = [
    "BatchError",
    "Context",
    "Entity",
    "Error",
    "Intent",
    "Model",
    "ParseError",
    "Result",
    "Segment",
    "ServerError",
    "Word",
]
