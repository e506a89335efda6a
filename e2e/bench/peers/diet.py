"""Rasa 3.6's default NLU pipeline (DIET, 100 epochs) on ten examples an intent, with no fallback.

Saves the model, and prints one JSON object last.
"""

import argparse
import asyncio
import json
import os
import tempfile
import time
from pathlib import Path

from rasa.core.agent import Agent
from rasa.model_training import train_nlu

from corpus import few_shot


def pipeline(seed: int) -> list[dict[str, object]]:
    return [
        {"name": "WhitespaceTokenizer"},
        {"name": "RegexFeaturizer"},
        {"name": "LexicalSyntacticFeaturizer"},
        {"name": "CountVectorsFeaturizer"},
        {"name": "CountVectorsFeaturizer", "analyzer": "char_wb", "min_ngram": 1, "max_ngram": 4},
        {"name": "DIETClassifier", "epochs": 100, "constrain_similarities": True, "random_seed": seed},
        {"name": "EntitySynonymMapper"},
    ]


async def intents(agent: Agent, texts: list[str]) -> list[str]:
    return [(await agent.parse_message(text))["intent"]["name"] for text in texts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=["CLINC150", "HWU64"])
    parser.add_argument("model", type=Path, help="the .tar.gz file to write")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    examples = [{"text": t, "intent": i} for t, i in zip(*few_shot(args.corpus, "train_10"), strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RASA_CACHE_DIRECTORY"] = folder  # or a second run would not train
        config, data = Path(folder, "config.yml"), Path(folder, "nlu.json")
        config.write_text(json.dumps({"recipe": "default.v1", "language": "en", "pipeline": pipeline(args.seed)}))
        data.write_text(json.dumps({"rasa_nlu_data": {"common_examples": examples}}))
        start = time.perf_counter()
        train_nlu(str(config), str(data), str(args.model.parent), fixed_model_name=args.model.name)
        seconds = round(time.perf_counter() - start, 1)
    texts, labels = few_shot(args.corpus, "test")
    guesses = asyncio.run(intents(Agent.load(args.model), texts))
    right = sum(guess == label for guess, label in zip(guesses, labels, strict=True))
    print(json.dumps({"intent_accuracy": round(100 * right / len(labels), 2), "train_s": seconds}))


if __name__ == "__main__":
    main()
