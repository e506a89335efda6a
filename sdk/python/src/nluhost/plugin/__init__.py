"""Serves a featurizer, a tagger or a discovery plugin to nluhost. Give `serve` a `Plugin`."""

from ._inputs import Batch, Block, Corpus, Span, Synonym, Token, Training, Utterance
from ._options import OptionError, option
from ._outputs import NO_GROUP, Answer, Discovery, Features, Fitted, Group, Trained
from ._plugin import Featurizer, Parts, Plugin, Runtime, Tagger
from ._server import serve

__all__ = [
    "NO_GROUP",
    "Answer",
    "Batch",
    "Block",
    "Corpus",
    "Discovery",
    "Features",
    "Featurizer",
    "Fitted",
    "Group",
    "OptionError",
    "Parts",
    "Plugin",
    "Runtime",
    "Span",
    "Synonym",
    "Tagger",
    "Token",
    "Trained",
    "Training",
    "Utterance",
    "option",
    "serve",
]
