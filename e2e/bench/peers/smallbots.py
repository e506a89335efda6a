"""Cross-validates nluhost's default model and the design of crf.py on the same folds of small datasets.

Usage: smallbots.py NLUHOST DATA...   (prints a row of a table for each dataset)
"""

import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import corpus
import crf

FOLDS = 5
# Chinese is split into characters, as nluhost splits it.
TOKEN = re.compile(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+|[^\w\s]")
Row = dict[str, Any]


def example(text: str, entities: list[Row], intent: str) -> corpus.Example:
    return corpus.from_offsets(TOKEN, text, entities, intent)


def run(*args: str | Path, stdin: str | None = None) -> list[Row]:
    done = subprocess.run(args, input=stdin, capture_output=True, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def ours(nluhost: str, train: list[Row], test: list[Row]) -> list[corpus.Example]:
    """Both models get the examples alone: no lookups, regexes or domain."""
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "rows.jsonl"), Path(folder, "model.nlu")
        data.write_text("\n".join(map(json.dumps, train)))
        run(nluhost, "train", "--json", "--data", data, "-o", model)
        frames = run(nluhost, "parse", "--json", "-m", model, stdin="\n".join(row["text"] for row in test))
    best = [next(i["name"] for i in f["intent_ranking"] if i["name"] != "nlu_fallback") for f in frames]
    return [example(f["text"], f["entities"], intent) for f, intent in zip(frames, best, strict=True)]


def compare(nluhost: str, data: str) -> list[dict[str, float]]:
    rows = run(nluhost, "data", "convert", data, "--to", "jsonl")
    rows = list({row["text"].lower(): row for row in rows}.values())
    random.Random(1).shuffle(rows)
    rows.sort(key=lambda row: row["intent"])
    gold: list[corpus.Example] = []
    answers: list[list[tuple[list[str], str]]] = [[], []]
    for fold in range(FOLDS):
        train, test = [row for i, row in enumerate(rows) if i % FOLDS != fold], rows[fold::FOLDS]
        seen, unseen = (
            [example(r["text"], r.get("entities", []), r["intent"]) for r in part] for part in (train, test)
        )
        peer = crf.Parser(seen)
        gold += unseen
        answers[0] += [(e.tags, e.intent) for e in ours(nluhost, train, test)]
        answers[1] += [peer(e.words) for e in unseen]
    return [corpus.joint_scores(gold, [tags for tags, _ in each], [intent for _, intent in each]) for each in answers]


def main() -> None:
    for data in sys.argv[2:]:
        keys = ("span_f1", "intent_accuracy", "sentence_accuracy")
        cells = [" / ".join(f"{scores[key]:.1f}" for key in keys) for scores in compare(sys.argv[1], data)]
        print(f"| {Path(data).name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
