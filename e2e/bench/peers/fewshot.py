"""A sentence encoder fine-tuned in PyTorch on a few examples an intent.

Each intent's name is one more example. The head is a cosine to one vector per intent, which starts at the mean of
its examples. Prints one JSON object.
"""

import argparse
import json
import random
import re
import time

import torch
import torch.nn.functional as F
from transformers import AutoModel, AutoTokenizer

from corpus import few_shot

SCALE = 8


class Encoder:
    def __init__(self, name: str) -> None:
        self.tokenizer, self.model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
        self.model.embeddings.requires_grad_(False)

    def __call__(self, texts: list[str]) -> torch.Tensor:
        batch = self.tokenizer(texts, padding=True, return_tensors="pt")
        with torch.autocast("cpu", torch.bfloat16):
            states = self.model(**batch).last_hidden_state.float()
        return F.normalize((states * batch["attention_mask"][..., None]).sum(1))

    @torch.no_grad()
    def frozen(self, texts: list[str]) -> torch.Tensor:
        self.model.eval()
        order = torch.tensor([len(t) for t in texts]).argsort()
        return torch.cat([self([texts[i] for i in group]) for group in order.split(64)])[order.argsort()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=["CLINC150", "HWU64"])
    settings = dict(
        model="sentence-transformers/all-MiniLM-L6-v2",
        test="test",
        shots=10,
        epochs=8,
        batch=32,
        seed=1,
        threads=2,
        rate=1e-4,
    )
    for name, default in settings.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    args = parser.parse_args()
    random.seed(args.seed)
    torch.manual_seed(args.seed)
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    texts, labels = few_shot(args.corpus, f"train_{args.shots}")
    intents = sorted(set(labels))
    texts += [re.sub(r"[_\W]+", " ", name) for name in intents]
    gold = torch.tensor([intents.index(name) for name in labels + intents])
    encoder = Encoder(args.model)

    start = time.perf_counter()
    vectors = encoder.frozen(texts)
    centre = vectors.mean(0)
    head = F.normalize(
        torch.stack([F.normalize(vectors - centre)[gold == i].mean(0) for i in range(len(intents))])
    ).requires_grad_()

    def scores(vectors: torch.Tensor) -> torch.Tensor:
        return SCALE * F.normalize(vectors - centre) @ F.normalize(head).T

    adam = torch.optim.AdamW(
        [{"params": [p for p in encoder.model.parameters() if p.requires_grad]}, {"params": [head]}], fused=True
    )
    steps = args.epochs * -(-len(texts) // args.batch)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        adam, [args.rate, 1e-3], steps, pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
    )
    encoder.model.train()
    for _ in range(args.epochs):
        groups = list(torch.tensor([len(t) + 25 * random.random() for t in texts]).argsort().split(args.batch))
        for group in random.sample(groups, len(groups)):
            loss = F.cross_entropy(scores(encoder([texts[i] for i in group])), gold[group])
            adam.zero_grad()
            loss.backward()
            adam.step()
            schedule.step()
    seconds = round(time.perf_counter() - start, 2)

    texts, labels = few_shot(args.corpus, args.test)
    right = sum(intents[k] == name for k, name in zip(scores(encoder.frozen(texts)).argmax(1), labels, strict=True))
    print(json.dumps({"intent_accuracy": round(100 * right / len(labels), 2), "train_s": seconds}))


if __name__ == "__main__":
    main()
