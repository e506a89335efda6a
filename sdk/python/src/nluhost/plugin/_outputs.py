"""What a plugin returns."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from numpy.typing import ArrayLike

from ._inputs import Span

NO_GROUP = -1


@dataclass
class Fitted:
    """The result of fitting a featurizer. It must give `names` or a `width`, a `vector_width`, or both."""

    state: bytes = b""
    _: KW_ONLY
    assets: Mapping[str, bytes] = field(default_factory=dict)
    """Large read-only parts of the state, which come back mapped in `Runtime`. Equal ones are stored once."""
    names: Sequence[str] = ()
    """Those of the dimensions of a token's row."""
    width: int = 0
    """The number of those dimensions, where they have no names."""
    vector_width: int = 0
    """That of a vector for the whole utterance."""
    per_word: bool = False
    """Promises that a row depends on the token's text alone, so the host asks once for each word."""


@dataclass
class Features:
    """What a featurizer says of one utterance."""

    rows: ArrayLike | None = None
    """A row for each token."""
    vector: ArrayLike | None = None


@dataclass
class Trained:
    """The result of training a tagger, where that is more than its state."""

    state: bytes = b""
    _: KW_ONLY
    assets: Mapping[str, bytes] = field(default_factory=dict)
    """As in `Fitted`."""
    refines: bool = False
    """Runs the tagger after the others. Where it answers with the bounds of one of their spans, that gets its value."""
    intents: Sequence[str] = ()
    """Those that it can answer, if the data does not show them."""


@dataclass
class Answer:
    """What a tagger says of one utterance."""

    spans: list[Span] = field(default_factory=list)
    intents: Mapping[str, float] = field(default_factory=dict)
    """Every intent's probability. Those that the request allows are ranked for you."""
    none: float = 0.0
    """The probability that no intent fits."""


@dataclass
class Group:
    """Utterances that seem to share an intent."""

    name: str
    _: KW_ONLY
    size: int | None = None
    """Is counted for you from the assignments, if there are any."""
    kind: Literal["", "filler", "leftovers"] = ""
    tightness: float = 0.0
    """The mean cosine between two of its utterances, if it was measured."""
    words: Sequence[str] = ()
    """Tell the group from the others, the most telling first."""
    templates: Sequence[str] = ()
    examples: Sequence[str] = ()


@dataclass
class Discovery:
    groups: Sequence[Group] = ()
    assignments: ArrayLike = ()
    """The index of each utterance's group, or NO_GROUP."""
    _: KW_ONLY
    patterns: Mapping[str, Any] = field(default_factory=dict)
    """Further keys of what `nluhost discover --json` prints, such as "polytopes" and "classes"."""
