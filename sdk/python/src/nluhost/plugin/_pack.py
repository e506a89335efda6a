"""Turns what a plugin returns into the host's messages, and names the mistakes that the host could not."""

import dataclasses
import heapq
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from ._contract import pb
from ._inputs import Batch, Span, Utterance
from ._outputs import Answer, Discovery, Features, Fitted, Group, Trained

T = TypeVar("T")

MAX_RANKING = 10


def _expect(value: object, kind: type[T], what: str) -> T:
    if not isinstance(value, kind):
        raise RuntimeError(f"{what} must be {kind.__name__}, not {type(value).__name__}")
    return value


def one_each(method: str, returned: object, kind: type[T], utterances: int) -> list[T]:
    if not isinstance(returned, Iterable):
        raise RuntimeError(f"{method} must return a list of {kind.__name__}, not {type(returned).__name__}")
    items = [_expect(item, kind, f"each item that {method} returns") for item in returned]
    if len(items) != utterances:
        raise RuntimeError(f"{method} gave {len(items)} answers for {utterances} utterances")
    return items


def _json(value: object) -> str:
    return json.dumps(value, allow_nan=False, default=_plain)


def _plain(value: object) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise ValueError(f"JSON cannot hold a {type(value).__name__}")


def _state(learned: Fitted | Trained, **fields: Any) -> bytes:
    assets = {name: _expect(data, bytes, f"the asset {name!r}") for name, data in learned.assets.items()}
    return bytes(pb.State(data=_expect(learned.state, bytes, "the state"), assets=assets, **fields).SerializeToString())


IDLE: bytes = pb.State(idle=True).SerializeToString()


def pack_fitted(returned: object) -> bytes:
    if returned is None:
        return IDLE
    f = _expect(returned, Fitted, "what fit returns")
    return _state(f, names=f.names, width=f.width, vector_width=f.vector_width, per_word=f.per_word)


def pack_trained(returned: Any) -> bytes:
    if returned is None:
        return IDLE
    trained = returned if isinstance(returned, Trained) else Trained(returned)
    return _state(trained, refines=trained.refines, intents=trained.intents)


def pack_discovery(returned: object) -> bytes:
    found = _expect(returned, Discovery, "what discover returns")
    assignments = np.asarray(found.assignments, np.int64).tolist()
    sizes = Counter(assignments)
    groups = [dataclasses.asdict(_expect(group, Group, "each group")) for group in found.groups]
    for i, group in enumerate(groups):
        if group["size"] is None:
            group["size"] = sizes[i]
    return _json({**found.patterns, "groups": groups, "assignments": assignments}).encode()


def pack_features(features: Sequence[Features], batch: Batch) -> Any:
    rows, vectors = [], []
    for given, utterance in zip(features, batch, strict=True):
        if given.rows is not None and utterance.tokens and not batch.vectors_only:
            matrix = np.asarray(given.rows, np.float32)
            if matrix.ndim != 2 or len(matrix) != len(utterance.tokens):
                raise RuntimeError(f"featurize gave rows of shape {matrix.shape} for {len(utterance.tokens)} tokens")
            rows.append(matrix.ravel())
        if given.vector is not None:
            vectors.append(np.asarray(given.vector, np.float32).ravel())
    return pb.Vectors(rows=np.concatenate([np.empty(0, np.float32), *rows, *vectors]).tolist())


def pack_answers(answers: Sequence[Answer], utterances: Sequence[Utterance]) -> Any:
    rankings = pb.Rankings()
    names: dict[str, int] = {}
    for answer, utterance in zip(answers, utterances, strict=True):
        ranking = _rank(answer.intents, set(utterance.allowed_intents))
        rankings.counts.append(len(ranking))
        rankings.names.extend(names.setdefault(name, len(names)) for name, _ in ranking)
        rankings.confidences.extend(confidence for _, confidence in ranking)
        rankings.none.append(answer.none)
    rankings.table.extend(names)
    return pb.Answers(spans=_pack_spans([answer.spans for answer in answers]), rankings=rankings)


def _pack_spans(spans: Sequence[Sequence[Span]]) -> Any:
    packed = pb.Spans(counts=[len(own) for own in spans])
    labels: dict[tuple[str, str, str], int] = {}
    for i, span in enumerate(span for own in spans for span in own):
        packed.offsets.extend((span.start, span.end))
        packed.labels.append(labels.setdefault((span.entity, span.role, span.group), len(labels)))
        packed.confidences.append(span.confidence)
        if span.value is not None or span.info is not None or span.listed:
            value, info = ("" if each is None else _json(each) for each in (span.value, span.info))
            packed.details.add(span=i, value_json=value, info_json=info, listed=span.listed)
    packed.table.extend(pb.Label(entity=entity, role=role, group=group) for entity, role, group in labels)
    return packed


def _rank(intents: Mapping[str, float], allowed: set[str]) -> list[tuple[str, float]]:
    """Keeps the best intents. Where only some are allowed, those share all the probability."""
    if allowed:
        total = sum(p for name, p in intents.items() if name in allowed) or 1.0
        intents = {name: p / total for name, p in intents.items() if name in allowed}
    return heapq.nlargest(MAX_RANKING, intents.items(), key=lambda item: item[1])
