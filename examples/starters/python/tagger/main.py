"""Lets each word vote for the intents that it was seen with, and gives each word the slot that it usually had.

Replace `Options`, `train` and `Model` with your own.
"""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass

from nluhost.plugin import Answer, Plugin, Training, Utterance, option, serve

STATE_VERSION = 1


@dataclass
class Options:
    share: float = option(0.5, "A word is a slot if one tag has over this share of its uses.", min=0.5, max=1)


def train(data: Training, options: Options) -> bytes:
    """Returns the state for the model file. Any random choice must come from data.seed."""
    intents: dict[str, Counter[str]] = defaultdict(Counter)
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for u in data.utterances:
        for token, tag in zip(u.tokens, u.tags(), strict=True):
            word = token.text.casefold()
            uses[word][tag] += 1
            if u.intent:
                intents[word][u.intent] += 1
    tags = {
        word: tag
        for word, counts in uses.items()
        for tag, count in counts.items()
        if tag != "O" and count > options.share * counts.total()
    }
    return json.dumps({"version": STATE_VERSION, "intents": intents, "tags": tags}).encode()


class Model:
    def __init__(self, state: bytes) -> None:
        """Restores what `train` returned, in another process. The state may be a stranger's: never use pickle."""
        stored = json.loads(state)
        if stored["version"] != STATE_VERSION:
            raise ValueError("the state is from another version of this tagger; train the model again")
        self.intents: dict[str, dict[str, int]] = stored["intents"]
        self.tags: dict[str, str] = stored["tags"]

    def tag(self, utterances: list[Utterance]) -> list[Answer]:
        answers = []
        for u in utterances:
            words = [token.text.casefold() for token in u.tokens]
            intents = self.vote(words)
            spans = u.spans_from([self.tags.get(word, "O") for word in words])
            answers.append(Answer(spans, intents, none=0 if intents else 1))
        return answers

    def vote(self, words: list[str]) -> dict[str, float]:
        votes: dict[str, float] = defaultdict(float)
        for word in words:
            counts = self.intents.get(word, {})
            seen = sum(counts.values())
            for name, count in counts.items():
                votes[name] += count / seen
        # Common words spread their votes thinly, so a power is needed for the leader to stand out.
        total = sum(vote**4 for vote in votes.values())
        return {name: vote**4 / total for name, vote in votes.items()}


plugin = Plugin(
    name="my-tagger",
    version="0.1.0",
    summary="Answers with the intents and slots that each word was seen with.",
    options=Options,
    train=train,
    load=Model,
)

if __name__ == "__main__":
    serve(plugin)
