"""A linear-chain CRF that CRFsuite trains and numpy runs.

CRFsuite's own reader trusts the offsets in its files, and a model file may be a stranger's. So the weights
are kept as JSON instead.
"""

import re
import tempfile
import uuid
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pycrfsuite  # type: ignore[import-untyped]
from numpy.typing import NDArray

type Items = list[list[str]]
"""The names of the features of each item of a sequence."""
type Matrix = NDArray[np.float64]

# Far above any trained weight, and low enough that exp cannot overflow or vanish.
MAX_WEIGHT = 100


def fit(
    sequences: Iterable[tuple[Items, list[str]]], l1: float, l2: float, iterations: int, report: Callable[[int], None]
) -> dict[str, Any]:
    """Learns from labelled sequences, and returns what `CRF` takes."""
    trainer = pycrfsuite.Trainer(params={"c1": l1, "c2": l2, "max_iterations": iterations}, verbose=False)
    trainer.message = lambda line: report(int(step[1])) if (step := re.search(r"Iteration #(\d+)", line)) else None
    # CRFsuite is given numbers for names, since its dump of the weights cannot quote text.
    features: dict[str, int] = {}
    labels: dict[str, int] = {}
    for items, tags in sequences:
        numbered = [[str(features.setdefault(name, len(features))) for name in item] for item in items]
        trainer.append(numbered, [str(labels.setdefault(tag, len(labels))) for tag in tags])
    weights: dict[str, list[tuple[int, float]]] = {}
    transitions = [[0.0] * len(labels) for _ in labels]
    if len(labels) > 1:
        learned, names = run(trainer), list(features)
        for (feature, label), weight in learned.state_features.items():
            weights.setdefault(names[int(feature)], []).append((int(label), weight))
        for (before, after), weight in learned.transitions.items():
            transitions[int(before)][int(after)] = weight
    return {"labels": list(labels), "weights": weights, "transitions": transitions}


def run(trainer: Any) -> Any:
    # The file appears only when training ends, so a run that is killed leaves nothing behind.
    path = Path(tempfile.gettempdir(), f"nluhost-{uuid.uuid4()}.crfsuite")
    try:
        trainer.train(str(path))
        with pycrfsuite.Tagger().open(str(path)) as tagger:
            return tagger.info()
    finally:
        path.unlink(missing_ok=True)


class CRF:
    def __init__(self, stored: dict[str, Any]) -> None:
        self.labels = [str(label) for label in stored["labels"]]
        size = len(self.labels)
        self.weights = {name: [(int(i), float(w)) for i, w in row] for name, row in stored["weights"].items()}
        self.transitions: Matrix = np.array(stored["transitions"], np.float64).reshape(size, size)
        sound = all(0 <= i < size and abs(w) < MAX_WEIGHT for row in self.weights.values() for i, w in row)
        if not sound or not (abs(self.transitions) < MAX_WEIGHT).all():
            raise ValueError("a weight is out of range")
        self.odds: Matrix = np.exp(self.transitions)

    def classify(self, item: list[str]) -> dict[str, float]:
        """Gives each label's probability for a sequence of one item."""
        if not self.labels:
            return {}
        return dict(zip(self.labels, self.marginals(self.scores([item]))[0].tolist(), strict=True))

    def decode(self, items: Items) -> tuple[list[str], list[float]]:
        """Gives the likeliest labels of a sequence, and the probability of each."""
        scores = self.scores(items)
        best = scores.copy()
        for t in range(1, len(items)):
            best[t] += (best[t - 1, :, None] + self.transitions).max(axis=0)
        path = [int(best[-1].argmax())]
        for row in best[-2::-1]:
            path.append(int((row + self.transitions[:, path[-1]]).argmax()))
        path.reverse()
        return [self.labels[i] for i in path], self.marginals(scores)[range(len(path)), path].tolist()

    def scores(self, items: Items) -> Matrix:
        rows = [[0.0] * len(self.labels) for _ in items]
        for row, item in zip(rows, items, strict=True):
            for name in item:
                for label, weight in self.weights.get(name, ()):
                    row[label] += weight
        return np.array(rows)

    def marginals(self, scores: Matrix) -> Matrix:
        """Runs the forward-backward algorithm, scaled at each step."""
        local = np.exp(scores - scores.max(axis=1, keepdims=True))
        forward, backward = local.copy(), np.ones_like(local)
        for t in range(1, len(scores)):
            forward[t] *= forward[t - 1] @ self.odds / forward[t - 1].sum()
            backward[-t - 1] = self.odds @ (local[-t] * backward[-t]) / backward[-t].sum()
        both = forward * backward
        return np.asarray(both / both.sum(axis=1, keepdims=True))
