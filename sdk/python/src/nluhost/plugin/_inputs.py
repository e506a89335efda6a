"""What a plugin is given. Offsets index Python strings, end exclusive."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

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
    _: KW_ONLY
    value: Any = None
    """What the text stands for: anything that JSON can hold. None means the text itself."""
    info: dict[str, Any] | None = None
    """Describes a typed value, as by its unit or grain."""
    listed: bool = False
    """Marks a match from a list or a pattern, whose bounds are surer than a model's."""


@dataclass(eq=False)
class Block:
    """One featurizer's output for many utterances. In training it is mapped from a file, and may be of any size."""

    rows: Floats
    """Tokens may share a row. There are no columns if the featurizer gives only vectors."""
    index: NDArray[np.uint32]
    """The row of each token, by `Utterance.first` plus the token's place."""
    vectors: Floats
    """One for each utterance, by `Utterance.number`. There are no columns if the featurizer gives none."""
    names: Sequence[str] = ()
    """Those of a row's dimensions, if the featurizer named them. They are not sent with a batch to tag."""
    per_word: bool = False


@dataclass(eq=False)
class Utterance:
    text: str
    tokens: list[Token]
    _: KW_ONLY
    intent: str = ""
    """The labelled intent in training, and the other taggers' likeliest for a refining tagger. It may be empty."""
    spans: list[Span] = field(default_factory=list)
    """The labelled spans in training, and the other taggers' for a refining tagger."""
    allowed_intents: Sequence[str] = ()
    """If there are any, the only intents that the request allows."""
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    """What "tomorrow" counts from."""
    zone: str = ""
    """The request's IANA time zone, if it gave one."""
    blocks: Sequence[Block] = field(default=(), repr=False)
    """Each featurizer's output for the whole batch or job, in the order of their stages' names."""
    number: int = 0
    """How many utterances come before this one in the blocks."""
    first: int = 0
    """How many tokens do."""

    @classmethod
    def of(cls, text: str, intent: str = "", spans: Iterable[Span] = ()) -> Self:
        """Makes an utterance for a test. It splits at spaces and punctuation, more crudely than the host does."""
        tokens = [Token(found[0], *found.span()) for found in re.finditer(r"\w+|\S", text)]
        return cls(text, tokens, intent=intent, spans=list(spans))

    @property
    def features(self) -> Floats:
        """Has a row for each token, with all featurizers' side by side. It is gathered anew each time."""
        count = len(self.tokens)
        rows = [b.rows[b.index[self.first : self.first + count]] for b in self.blocks if b.rows.shape[1]]
        return np.concatenate([np.empty((count, 0), np.float32), *rows], axis=1)

    @property
    def vector(self) -> Floats:
        """Has all featurizers' vectors for the whole utterance, end to end."""
        return np.concatenate([np.empty(0, np.float32), *(b.vectors[self.number] for b in self.blocks)])

    def tags(self) -> list[str]:
        """Gives the spans as a BIO tag for each token. Of two that share a token, the first is kept."""
        tags = ["O"] * len(self.tokens)
        for span in self.spans:
            label = SEPARATOR.join([span.entity, span.role, span.group]).rstrip(SEPARATOR)
            first = bisect_right(self.tokens, span.start, key=lambda token: token.end)
            covered = range(first, bisect_left(self.tokens, span.end, key=lambda token: token.start))
            if all(tags[i] == "O" for i in covered):
                for i in covered:
                    tags[i] = ("B-" if i == first else "I-") + label
        return tags

    def spans_from(self, tags: Sequence[str], confidences: Sequence[float] | None = None) -> list[Span]:
        """Is the inverse of `tags`. A span is as sure as its least sure token."""
        if confidences is None:
            confidences = [1.0] * len(tags)
        if not len(tags) == len(confidences) == len(self.tokens):
            raise ValueError(f"got {len(tags)} tags and {len(confidences)} confidences for {len(self.tokens)} tokens")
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


class Batch(list[Utterance]):
    """The utterances that a featurizer is asked about. Some may have no tokens."""

    vectors_only: bool = False
    """No stage reads the tokens' rows, so they need not be worked out."""


class Synonym(NamedTuple):
    value: Any
    texts: list[str]
    entity: str = ""
    """Is empty if it holds for every entity."""


@dataclass
class Job:
    """What every long call is given. The defaults are for tests."""

    utterances: list[Utterance]
    _: KW_ONLY
    seed: int = 1
    """Must decide every random choice. Python's and numpy's global generators are seeded with it."""
    threads: int = 1
    """How many cores to keep busy. The result must not depend on it."""
    tokenizer: str = "words"
    language: str = ""
    """A BCP 47 tag from the config or the data, if either says."""
    blocks: Sequence[Block] = field(default=(), repr=False)
    progress: Callable[[str, int, int], None] = field(default=lambda task, done, total: None, repr=False)
    """Tells the user of a task, its finished steps and its total."""
    warn: Callable[[str], None] = field(default=lambda message: None, repr=False)


@dataclass(kw_only=True)
class Training(Job):
    """The input of `fit` and `train`. Utterances without tokens are left out."""

    lookups: dict[str, list[str]] = field(default_factory=dict)
    regexes: dict[str, list[str]] = field(default_factory=dict)
    synonyms: list[Synonym] = field(default_factory=list)
    entities: dict[str, bool] = field(default_factory=dict)
    """Says of each declared entity whether it is closed, with no values beyond those listed."""
    locale: str = ""
    zone: str = ""
    """This and the locale are what the data says of its values, if anything."""


@dataclass(kw_only=True)
class Corpus(Job):
    """The input of `discover`. Its utterances have no labels, and some may have no tokens."""

    dims: Sequence[int] = ()
    groups: int = 0
    """These are the numbers of dimensions and of groups that the user asked for. With none, the plugin chooses."""
