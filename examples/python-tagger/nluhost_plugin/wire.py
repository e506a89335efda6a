"""Turns the messages of plugin.proto into the types of api, and back."""

import dataclasses
import heapq
import json
import sys
from itertools import batched, islice
from pathlib import Path
from typing import Any

import grpc  # type: ignore[import-untyped]
import numpy as np

from .api import Answer, Plugin, Span, Token, Utterance

MAX_RANKING = 10
JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


def compile_contract() -> tuple[Any, Any]:
    """Compiles plugin.proto, so that no generated code can go stale or clash with the installed protobuf."""
    here = Path(__file__).resolve().parent
    for folder in here, here / "../../../framework/pluginpb":
        if (folder / "plugin.proto").is_file():
            sys.path.insert(0, str(folder.resolve()))
            messages, services = grpc.protos_and_services("plugin.proto")
            sys.path.pop(0)
            return messages, services
    sys.exit(f"copy framework/pluginpb/plugin.proto from the nluhost checkout into {here}")


pb, pb_grpc = compile_contract()


def describe(plugin: Plugin) -> Any:
    options = [
        pb.Option(name=f.name, type=JSON_TYPES[type(f.default)], default_json=json.dumps(f.default), **f.metadata)
        for f in dataclasses.fields(plugin.options)
    ]
    return pb.Description(
        name=plugin.name,
        version=plugin.version,
        accepts=plugin.accepts,
        summary=plugin.summary,
        kinds=["tagger"],
        options=options,
    )


def unpack_options(plugin: Plugin, options: Any) -> Any:
    return plugin.options(**(json.loads(options.json or "{}") or {}))


def unpack_batch(batch: Any) -> list[Utterance]:
    blocks = [np.array(f.rows, np.float32).reshape(-1, f.width)[np.array(f.index, np.intp)] for f in batch.features]
    rows = np.hstack([np.empty((sum(batch.token_counts), 0), np.float32), *blocks])
    offsets = batched(batch.token_offsets, 2)
    utterances, first = [], 0
    for text, count in zip(batch.texts, batch.token_counts, strict=True):
        tokens = [Token(text[start:end], start, end) for start, end in islice(offsets, count)]
        utterances.append(Utterance(text, tokens, rows[first : first + count]))
        first += count
    spans = zip(batched(batch.spans.offsets, 2), (batch.spans.table[i] for i in batch.spans.labels), strict=True)
    for utterance, count in zip(utterances, batch.spans.counts, strict=False):
        utterance.spans = [Span(a, b, label.entity, label.role, label.group) for (a, b), label in islice(spans, count)]
    return utterances


def pack_answers(answers: list[Answer], batch: Any) -> Any:
    allowed = {context.utterance: set(context.intents) for context in batch.contexts}
    spans, rankings = pb.Spans(), pb.Rankings()
    labels: dict[tuple[str, str, str], int] = {}
    names: dict[str, int] = {}
    for i, answer in enumerate(answers):
        spans.counts.append(len(answer.spans))
        for span in answer.spans:
            spans.offsets.extend((span.start, span.end))
            spans.labels.append(labels.setdefault((span.entity, span.role, span.group), len(labels)))
            spans.confidences.append(span.confidence)
        ranking = rank(answer.intents, allowed.get(i))
        rankings.counts.append(len(ranking))
        rankings.names.extend(names.setdefault(name, len(names)) for name, _ in ranking)
        rankings.confidences.extend(confidence for _, confidence in ranking)
        rankings.none.append(answer.none)
    spans.table.extend(pb.Label(entity=entity, role=role, group=group) for entity, role, group in labels)
    rankings.table.extend(names)
    return pb.Answers(spans=spans, rankings=rankings)


def rank(intents: dict[str, float], allowed: set[str] | None) -> list[tuple[str, float]]:
    """Keeps the best intents. Where only some are allowed, those share all the probability."""
    if allowed:
        total = sum(p for name, p in intents.items() if name in allowed) or 1.0
        intents = {name: p / total for name, p in intents.items() if name in allowed}
    return heapq.nlargest(MAX_RANKING, intents.items(), key=lambda item: item[1])
