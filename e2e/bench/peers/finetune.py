"""A pretrained encoder fine-tuned in PyTorch for intents and slots together.

The accuracy and training-time peer for the fine-tuned model. Prints one JSON object.
"""

import argparse
import json
import random
import time

import torch
import torch.nn.functional as F
from torch import nn
from transformers import AutoModel, AutoTokenizer

import corpus


class Tuned(nn.Module):
    def __init__(self, name: str, tags: list[str], intents: int) -> None:
        super().__init__()
        self.tokenizer, self.encoder = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
        self.encoder.embeddings.requires_grad_(False)
        width = self.encoder.config.hidden_size
        self.intent, self.slot = nn.Linear(width, intents), nn.Linear(width, len(tags))
        self.barred = torch.tensor([[-30.0 * (b[0] == "I" and a[2:] != b[2:]) for b in tags] for a in tags])
        self.first = self.barred[tags.index("O")]

    def forward(self, examples: list[corpus.Example]) -> tuple[torch.Tensor, torch.Tensor]:
        """Intent scores per example, and tag scores per word (its first piece), all examples end to end."""
        batch = self.tokenizer([e.words for e in examples], is_split_into_words=True, padding=True, return_tensors="pt")
        with torch.autocast("cpu", torch.bfloat16):
            states = self.encoder(**batch).last_hidden_state.float()
        mask = batch["attention_mask"][..., None]
        words = []
        for i, example in enumerate(examples):
            first_piece = {word: k for k, word in reversed(list(enumerate(batch.word_ids(i))))}
            words.append(states[i, [first_piece.get(w, 0) for w in range(len(example.words))]])
        return self.intent((states * mask).sum(1) / mask.sum(1)), self.slot(
            F.dropout(torch.cat(words), 0.1, self.training)
        )

    def best_valid_path(self, scores: torch.Tensor) -> list[int]:
        best, back = scores[0] + self.first, []
        for row in scores[1:]:
            best, came_from = (best[:, None] + self.barred).max(0)
            best = best + row
            back.append(came_from)
        path = [int(best.argmax())]
        for came_from in reversed(back):
            path.append(int(came_from[path[-1]]))
        return path[::-1]


def batches(examples: list[corpus.Example], size: int) -> list[list[corpus.Example]]:
    """Shuffled batches of about one length each, so little is padded."""
    ordered = sorted(examples, key=lambda e: len(e.words) + 3 * random.random())
    groups = [ordered[i : i + size] for i in range(0, len(ordered), size)]
    return random.sample(groups, len(groups))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", choices=["atis", "snips", "hwu64"])
    settings = dict(
        model="sentence-transformers/all-MiniLM-L6-v2", epochs=4, batch=32, shots=0, seed=1, threads=2, rate=2e-4
    )
    for name, default in settings.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    args = parser.parse_args()
    random.seed(args.seed)
    torch.manual_seed(args.seed)
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    train, test = corpus.load(args.corpus, "train"), corpus.load(args.corpus, "test")
    tags, intents = sorted({t for e in train for t in e.tags}), sorted({e.intent for e in train})
    if args.shots:
        train = [e for name in intents for e in [e for e in train if e.intent == name][: args.shots]]
    model = Tuned(args.model, tags, len(intents)).train()

    start = time.perf_counter()
    heads = [*model.intent.parameters(), *model.slot.parameters()]
    adam = torch.optim.AdamW(
        [{"params": [p for p in model.encoder.parameters() if p.requires_grad]}, {"params": heads}], fused=True
    )
    steps = args.epochs * len(batches(train, args.batch))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        adam, [args.rate, 5e-3], steps, pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
    )
    for _ in range(args.epochs):
        for group in batches(train, args.batch):
            intent, slots = model(group)
            loss = F.cross_entropy(intent, torch.tensor([intents.index(e.intent) for e in group]), label_smoothing=0.05)
            loss += 3 * F.cross_entropy(slots, torch.tensor([tags.index(t) for e in group for t in e.tags]))
            adam.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1)
            adam.step()
            schedule.step()
    seconds = round(time.perf_counter() - start, 2)

    paths, guesses = [], []
    with torch.no_grad():
        for i in range(0, len(test), 32):
            intent, slots = model.eval()(group := test[i : i + 32])
            guesses += [intents[k] for k in intent.argmax(1)]
            paths += [[tags[t] for t in model.best_valid_path(s)] for s in slots.split([len(e.words) for e in group])]
    print(json.dumps(corpus.joint_scores(test, paths, guesses) | {"train_s": seconds}))


if __name__ == "__main__":
    main()
