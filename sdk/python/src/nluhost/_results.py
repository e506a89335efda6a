"""Typed views of the host's JSON. A part is built when it is read, which keeps large batches quick."""

from dataclasses import dataclass
from typing import Any, NamedTuple

FALLBACK = "nlu_fallback"


class Intent(NamedTuple):
    name: str | None
    """Is None for a blank text, and from a model that knows no intents."""
    confidence: float


class Word(NamedTuple):
    text: str
    start: int
    end: int
    weight: float
    """Runs from -1, against the best intent, to 1."""


@dataclass(frozen=True, slots=True)
class Entity:
    entity: str
    value: Any
    """What the text stands for: itself, a synonym's value, a number, a date in ISO 8601, or other JSON."""
    text: str
    start: int
    end: int
    role: str | None
    group: str | None
    confidence: float | None
    """Is None for an exact match from a list or a pattern."""
    extractor: str | None
    info: dict[str, Any] | None
    """Describes a typed value, as by its unit or grain."""


class _Meaning:
    __slots__ = ("_whole", "raw")

    def __init__(self, raw: dict[str, Any], whole: str | None = None) -> None:
        self.raw = raw
        """The answer in Rasa's shape, as `nluhost parse --json` prints it."""
        self._whole: str = raw["text"] if whole is None else whole

    @property
    def text(self) -> str:
        return str(self.raw["text"])

    @property
    def intent(self) -> Intent:
        """Is named nlu_fallback if the model is unsure."""
        return _intent(self.raw["intent"])

    @property
    def is_fallback(self) -> bool:
        return self.intent.name == FALLBACK

    @property
    def ranking(self) -> list[Intent]:
        """Is best first. It never holds the fallback, so it starts with the model's real guess."""
        return [_intent(each) for each in self.raw.get("intent_ranking", ()) if each["name"] != FALLBACK]

    @property
    def entities(self) -> list[Entity]:
        return [_entity(each, self._whole) for each in self.raw["entities"]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.raw == other.raw

    def __repr__(self) -> str:
        return f"{type(self).__name__}(text={self.text!r}, intent={self.intent}, entities={self.entities})"


class Segment(_Meaning):
    """One request of a text. Its offsets, and those of its entities, count in the whole text."""

    __slots__ = ()

    @property
    def start(self) -> int:
        return int(self.raw["start"])

    @property
    def end(self) -> int:
        return int(self.raw["end"])


class Result(_Meaning):
    """A model's answer for one text. Offsets index that string, end exclusive."""

    __slots__ = ()

    @property
    def segments(self) -> list[Segment]:
        """Has each request of the text, if `segments=True` asked for them."""
        return [Segment(each, self._whole) for each in self.raw.get("segments", ())]

    @property
    def explanation(self) -> list[Word]:
        """Has each word's share of the evidence, if `explain=True` asked for it."""
        words = self.raw.get("explanation", {}).get("words", ())
        return [Word(each["text"], each["start"], each["end"], each["weight"]) for each in words]


def _intent(raw: dict[str, Any]) -> Intent:
    return Intent(raw["name"], raw["confidence"])


def _entity(raw: dict[str, Any], text: str) -> Entity:
    return Entity(
        entity=raw["entity"],
        value=raw["value"],
        text=text[raw["start"] : raw["end"]],
        start=raw["start"],
        end=raw["end"],
        role=raw.get("role"),
        group=raw.get("group"),
        confidence=raw.get("confidence_entity"),
        extractor=raw.get("extractor"),
        info=raw.get("additional_info"),
    )
