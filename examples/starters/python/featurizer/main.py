"""Gives each word three numbers: whether it starts with a capital, holds a digit, or was rare in the training data.

Replace `Options`, `fit` and `Model` with your own.
"""

import json
from collections import Counter
from dataclasses import dataclass

from nluhost.plugin import Batch, Features, Fitted, Plugin, Training, option, serve

STATE_VERSION = 1


@dataclass
class Options:
    rare: int = option(1, "A word seen at most this many times is rare.", min=0)


def fit(data: Training, options: Options) -> Fitted:
    """Learns from the training data, and names the dimensions of a row."""
    counts = Counter(token.text.casefold() for u in data.utterances for token in u.tokens)
    common = sorted(word for word, count in counts.items() if count > options.rare)
    state = json.dumps({"version": STATE_VERSION, "common": common}).encode()
    # per_word lets the host remember each word's row. Drop it if a row comes to depend on its neighbours,
    # or to give a vector for the whole utterance too: vector_width here, and Features.vector below.
    return Fitted(state, names=["capital", "digit", "rare"], per_word=True)


class Model:
    def __init__(self, state: bytes) -> None:
        """Restores what `fit` returned, in another process. The state may be a stranger's: never use pickle."""
        stored = json.loads(state)
        if stored["version"] != STATE_VERSION:
            raise ValueError("the state is from another version of this featurizer; train the model again")
        self.common = set(stored["common"])

    def featurize(self, batch: Batch) -> list[Features]:
        return [Features(rows=[self.row(token.text) for token in u.tokens]) for u in batch]

    def row(self, word: str) -> list[float]:
        return [word[0].isupper(), any(letter.isdigit() for letter in word), word.casefold() not in self.common]


plugin = Plugin(
    name="my-featurizer",
    version="0.1.0",
    summary="Marks words that are capitalised, hold a digit or are rare.",
    options=Options,
    fit=fit,
    load=Model,
)

if __name__ == "__main__":
    serve(plugin)
