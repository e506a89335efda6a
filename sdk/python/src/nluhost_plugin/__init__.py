"""The name under which the first release's taggers import `nluhost.plugin`."""

from nluhost.plugin import Answer, Plugin, Span, Token, Training, Utterance, option, serve

__all__ = ["Answer", "Plugin", "Span", "Token", "Training", "Utterance", "option", "serve"]
