"""SetFit on ten examples an intent, with the settings of its paper and the encoder that nluhost uses.

Prints one JSON object last.
"""

import argparse
import json
import tempfile
import time

import torch
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

from corpus import few_shot


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=["CLINC150", "HWU64"])
    for name, default in dict(iterations=20, seed=1, threads=2).items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    texts, labels = few_shot(args.corpus, "train_10")
    model = SetFitModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    with tempfile.TemporaryDirectory() as folder:
        settings = TrainingArguments(
            output_dir=folder, num_iterations=args.iterations, seed=args.seed, save_strategy="no", report_to="none"
        )
        start = time.perf_counter()
        Trainer(model, settings, Dataset.from_dict({"text": texts, "label": labels})).train()
        seconds = round(time.perf_counter() - start, 1)
    texts, labels = few_shot(args.corpus, "test")
    right = sum(guess == label for guess, label in zip(model.predict(texts), labels, strict=True))
    print(json.dumps({"intent_accuracy": round(100 * int(right) / len(labels), 2), "train_s": seconds}))


if __name__ == "__main__":
    main()
