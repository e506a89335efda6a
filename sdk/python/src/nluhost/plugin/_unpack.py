"""Turns the host's messages into what a plugin is given."""

import json
import mmap
import os
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any

import numpy as np

from ._inputs import Batch, Block, Corpus, Floats, Span, Synonym, Token, Training, Utterance
from ._plugin import Runtime

EPOCH = datetime.fromtimestamp(0, UTC)
NOT_INHERITED = "a file that the host shared did not arrive; a command that wraps a plugin must pass its open files on"


def map_blob(blob: Any) -> memoryview:
    if not blob.file or not blob.length:
        return memoryview(blob.data)
    try:
        with open(blob.file, "rb") as file:
            mapped = mmap.mmap(file.fileno(), blob.offset + blob.length, access=mmap.ACCESS_COPY)
    except (OSError, ValueError) as error:
        raise RuntimeError(f"{NOT_INHERITED} ({error})") from error
    return memoryview(mapped)[blob.offset :]


def unpack_opening(opening: Any) -> tuple[bytes, Runtime]:
    assets = {name: map_blob(blob) for name, blob in opening.assets.items()}
    return bytes(map_blob(opening.state)), Runtime(assets, opening.threads or _threads())


def _threads() -> int:
    """A job does not carry --threads, but the host gives it to every plugin under Go's name for it."""
    limit = os.environ.get("GOMAXPROCS", "")
    return (int(limit) if limit.isdecimal() else 0) or os.cpu_count() or 1


def _matrix(inline: Any, blob: Any, width: int, utterances: int) -> Floats:
    if not width:
        return np.empty((utterances, 0), np.float32)
    flat = np.array(inline, np.float32) if inline else np.frombuffer(map_blob(blob), "<f4")
    return flat.reshape(-1, width)


def _blocks(batch: Any) -> list[Block]:
    return [
        Block(
            rows=_matrix(f.rows, f.rows_blob, f.width, 0),
            index=np.array(f.index, np.uint32),
            vectors=_matrix(f.vectors, f.vectors_blob, f.vector_width, len(batch.texts)),
            names=list(f.names),
            per_word=f.per_word,
        )
        for f in batch.features
    ]


def _pairs(flat: Iterable[int]) -> Iterator[tuple[int, int]]:
    items = iter(flat)
    return zip(items, items, strict=True)


def _spans(packed: Any) -> Iterator[Span]:
    labels = [(label.entity, label.role, label.group) for label in packed.table]
    spans = [Span(*bounds, *labels[i]) for bounds, i in zip(_pairs(packed.offsets), packed.labels, strict=True)]
    for span, confidence in zip(spans, packed.confidences, strict=False):
        span.confidence = confidence
    for detail in packed.details:
        span = spans[detail.span]
        span.value, span.info, span.listed = _value(detail.value_json), _value(detail.info_json), detail.listed
    return iter(spans)


def _value(text: str) -> Any:
    return json.loads(text) if text else None


def _moment(milliseconds: int) -> datetime:
    try:
        return EPOCH + timedelta(milliseconds=milliseconds)
    except OverflowError:
        # The host allows the year 0, and one such request must not fail its whole batch.
        return (datetime.min if milliseconds < 0 else datetime.max).replace(tzinfo=UTC)


def unpack_batch(packed: Any) -> Batch:
    batch, blocks, offsets, first = Batch(), _blocks(packed), _pairs(packed.token_offsets), 0
    batch.vectors_only = packed.vectors_only
    now = _moment(packed.now_ms) if packed.now_ms else datetime.now(UTC)
    for number, (text, count) in enumerate(zip(packed.texts, packed.token_counts, strict=True)):
        tokens = [Token(text[start:end], start, end) for start, end in islice(offsets, count)]
        batch.append(Utterance(text, tokens, now=now, blocks=blocks, number=number, first=first))
        first += count
    spans = _spans(packed.spans)
    for utterance, count in zip(batch, packed.spans.counts, strict=False):
        utterance.spans = list(islice(spans, count))
    for utterance, intent in zip(batch, packed.intents, strict=False):
        utterance.intent = intent
    for context in packed.contexts:
        utterance = batch[context.utterance]
        utterance.allowed_intents, utterance.zone = list(context.intents), context.zone
        if context.HasField("now_ms"):
            utterance.now = _moment(context.now_ms)
    return batch


def _job(job: Any, batch: Batch, send: Callable[..., None]) -> dict[str, Any]:
    return {
        "seed": job.seed,
        "threads": _threads(),
        "tokenizer": job.tokenizer,
        "language": job.language,
        "blocks": batch[0].blocks if batch else (),
        "progress": lambda task, done, total: send(task=valid_text(task), done=int(done), total=int(total)),
        "warn": lambda message: send(warning=valid_text(message)),
    }


def valid_text(message: object) -> str:
    """Keeps a message that quotes half a surrogate pair from being refused by protobuf."""
    return str(message).encode(errors="replace").decode()


def unpack_corpus(job: Any, send: Callable[..., None]) -> Corpus:
    """`send` takes the fields of an event."""
    batch = unpack_batch(job.batch)
    return Corpus(batch, dims=list(job.dims), groups=job.groups, **_job(job, batch, send))


def unpack_training(job: Any, send: Callable[..., None]) -> Training:
    batch = unpack_batch(job.batch)
    for utterance, intent in zip(batch, job.intents, strict=False):
        utterance.intent = intent
    data = Training(
        [utterance for utterance in batch if utterance.tokens],
        synonyms=[Synonym(_value(each.value_json), list(each.texts), each.entity) for each in job.synonyms],
        entities={each.name: each.closed for each in job.entities},
        locale=job.locale,
        zone=job.zone,
        **_job(job, batch, send),
    )
    for lookup in job.lookups:
        data.lookups.setdefault(lookup.name, []).extend(lookup.entries)
    for regex in job.regexes:
        data.regexes.setdefault(regex.name, []).append(regex.pattern)
    return data
