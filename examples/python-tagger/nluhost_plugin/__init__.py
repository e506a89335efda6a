"""Serves a tagger to nluhost. Give `serve` a `Plugin`; nothing in this package needs editing."""

from .api import Answer, Plugin, Span, Token, Training, Utterance, option
from .server import serve

__all__ = ["Answer", "Plugin", "Span", "Token", "Training", "Utterance", "option", "serve"]
