"""What a tagger is given, and what it answers. Offsets index Python strings, end exclusive."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

# Parts a tag's entity, role and group, whose names may hold any printable character.
SEPARATOR = "\x1f"


class Token(NamedTuple):
    text: str
    start: int
    end: int


@dataclass
class Span:
    start: int
    end: int
    entity: str
    role: str = ""
    group: str = ""
    confidence: float = 1.0


@dataclass
class Utterance:
    text: str
    tokens: list[Token]
    features: NDArray[np.float32]
    """A row for each token, from the config's featurizers. With none, the rows are empty."""
    intent: str = ""
    """The labelled intent, in training only. It may be empty."""
    spans: list[Span] = field(default_factory=list)
    """The labelled spans, in training only."""

    def tags(self) -> list[str]:
        """Gives the labelled spans as a BIO tag for each token."""
        tags = ["O"] * len(self.tokens)
        for span in self.spans:
            label = SEPARATOR.join([span.entity, span.role, span.group]).rstrip(SEPARATOR)
            covered = [i for i, token in enumerate(self.tokens) if token.start < span.end and span.start < token.end]
            if all(tags[i] == "O" for i in covered):
                for i in covered:
                    tags[i] = ("B-" if i == covered[0] else "I-") + label
        return tags

    def spans_from(self, tags: Sequence[str], confidences: Sequence[float]) -> list[Span]:
        """Is the inverse of `tags`. A span is as sure as its least sure token."""
        spans: list[Span] = []
        previous = "O"
        for token, tag, confidence in zip(self.tokens, tags, confidences, strict=True):
            if tag.startswith("I-") and tag[2:] == previous[2:]:
                spans[-1].end, spans[-1].confidence = token.end, min(spans[-1].confidence, confidence)
            elif tag != "O":
                entity, role, group, *_ = (tag[2:] + 2 * SEPARATOR).split(SEPARATOR)
                spans.append(Span(token.start, token.end, entity, role, group, confidence))
            previous = tag
        return spans


@dataclass
class Answer:
    spans: list[Span] = field(default_factory=list)
    intents: dict[str, float] = field(default_factory=dict)
    """Every intent's probability. Those that the request allows are ranked for you."""
    none: float = 0.0
    """The probability that no intent fits."""


@dataclass
class Training:
    utterances: list[Utterance]
    seed: int
    """Must decide every random choice. Python's and numpy's global generators are seeded with it."""
    language: str
    lookups: dict[str, list[str]]
    progress: Callable[[str, int, int], None]
    """Tells the user of a task, its finished steps and its total."""
    warn: Callable[[str], None]


class Model(Protocol):
    def tag(self, utterances: list[Utterance]) -> list[Answer]:
        """Answers each utterance, whatever else is in the batch. It is given none without tokens."""


@dataclass
class Plugin:
    name: str
    version: str
    summary: str
    options: type[Any]
    """A dataclass whose fields are made by `option`. Its __post_init__ may raise ValueError."""
    train: Callable[[Training, Any], bytes | None]
    """Returns the state to keep in the model file, or None if the data gives it nothing to do.

    It runs in a process of its own, so it must be a top-level function and can keep nothing in memory.
    """
    load: Callable[[bytes], Model]
    """Restores a state. The bytes may come from a stranger's model file: never unpickle them."""
    accepts: Sequence[str] = ()
    """The versions whose state `load` can read, such as "1" or "1.2". With none, that is its own major version."""


def option[T: (bool, int, float, str)](
    default: T,
    help: str,
    *,
    min: float | None = None,
    max: float | None = None,
    choices: Sequence[str] = (),
    path: bool = False,
) -> T:
    """Declares an option, which the host checks configs against. It makes a path absolute."""
    described = {"help": help, "min": min, "max": max, "choices": choices, "path": path}
    return dataclasses.field(default=default, metadata=described)
