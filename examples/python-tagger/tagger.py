"""An nluhost tagger in Python: one CRF ranks the intents, and another finds the slots.

To bring a model of your own, such as a transformer, rewrite `Options`, `train` and `Model`.
"""

import json
from dataclasses import dataclass
from itertools import pairwise

from nluhost.plugin import Answer, Parts, Plugin, Training, Utterance, option, serve

import crf

STATE_VERSION = 1


@dataclass
class Options:
    iterations: int = option(60, "The most passes over the data.", min=1, max=10_000)
    l1: float = option(0.05, "The L1 penalty on slot weights, which makes the model smaller.", min=0)
    l2: float = option(0.02, "The L2 penalty on all weights.", min=0.001)


def train(data: Training, options: Options) -> bytes | None:
    if not any(u.intent or u.spans for u in data.utterances):
        return None
    steps = options.iterations
    labelled = (([intent_features(u)], [u.intent]) for u in data.utterances if u.intent)
    intents = crf.fit(labelled, 0, options.l2, steps, lambda done: data.progress("intents", done, steps))
    tagged = ((slot_features(u, u.intent), u.tags()) for u in data.utterances)
    slots = crf.fit(tagged, options.l1, options.l2, steps, lambda done: data.progress("slots", done, steps))
    return json.dumps({"version": STATE_VERSION, "intents": intents, "slots": slots}).encode()


class Model:
    def __init__(self, state: bytes) -> None:
        try:
            stored = json.loads(state)
            if stored["version"] != STATE_VERSION:
                raise ValueError(f"it has format {stored['version']}, and this release reads {STATE_VERSION}")
            self.intents, self.slots = crf.CRF(stored["intents"]), crf.CRF(stored["slots"])
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise ValueError(f"cannot read the stored state ({error}); train the model again") from error

    def tag(self, utterances: list[Utterance]) -> list[Answer]:
        answers = []
        for u in utterances:
            intents = self.intents.classify(intent_features(u))
            best = max(intents, key=intents.__getitem__, default="")
            tags, confidences = self.slots.decode(slot_features(u, best))
            answers.append(Answer(u.spans_from(tags, confidences), intents))
        return answers


def intent_features(u: Utterance) -> list[str]:
    words = [f"<{token.text.casefold()}>" for token in u.tokens]
    pieces = [word[i : i + 4] for word in words for i in range(len(word) - 3)]
    return ["bias", *words, *(a + b for a, b in pairwise(words)), *pieces]


def slot_features(u: Utterance, intent: str) -> crf.Items:
    words = ["", "", "", *(token.text.casefold() for token in u.tokens), "", "", ""]
    items = []
    for i in range(len(u.tokens)):
        window = words[i : i + 7]
        before, word, after = window[2:5]
        item = [f"{place}={near}" for place, near in enumerate(window)]
        item += [f"intent={intent}", f"start={word[:3]}", f"end={word[-3:]}", f"digits={word.isdigit()}"]
        items.append([*item, f"left={before} {word}", f"right={word} {after}"])
    # What the config's featurizers say, such as that a word is in a lookup.
    for i, column in zip(*(u.features > 0.5).nonzero(), strict=True):
        items[i].append(f"feature={column}")
    return items


if __name__ == "__main__":
    summary = "Finds intents and slots with CRFsuite."
    serve(Plugin("python-tagger", "1.0.0", summary, Options, train, Model, ignores=Parts.VECTORS))
