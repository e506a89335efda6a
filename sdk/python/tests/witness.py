"""A plugin of all three kinds, whose answers say what it was given."""

import json
import mmap
from dataclasses import dataclass

import numpy as np

from nluhost import plugin as sdk


@dataclass
class Options:
    scale: float = sdk.option(2, "What each word's length is multiplied by.", min=0)
    files: list[str] = sdk.option([], "Files that it only names.", path=True)
    refine: bool = sdk.option(False, "Whether to run after the other taggers.")

    def __post_init__(self):
        if self.scale == 13:
            raise sdk.OptionError("scale", "that is unlucky")


def fit(data, options):
    return sdk.Fitted(b"{}", assets={"scale": np.float32(options.scale).tobytes()}, width=1, vector_width=2)


def mapped(array):
    while isinstance(array, np.ndarray):
        array = array.base
    return isinstance(getattr(array, "obj", None), mmap.mmap)


def features(u):
    return {"rows": u.features.tolist(), "vector": u.vector.tolist()}


def train(data, options):
    data.progress("looking", np.int64(1), 1)
    data.warn("half a pair: \ud800")
    seen = {
        "last": [features(u) for u in data.utterances[-1:]],
        "mapped": [mapped(block.rows) for block in data.blocks],
        "lists": [data.lookups, data.regexes, data.synonyms],
        "threads": data.threads,
        "options": [repr(options.scale), options.files],
    }
    return sdk.Trained(json.dumps(seen).encode(), refines=options.refine, intents=["extra"])


class Model:
    batch_tokens = 4

    def __init__(self, state, runtime):
        self.seen, self.runtime = json.loads(state), runtime

    def featurize(self, batch):
        [scale] = np.frombuffer(self.runtime.assets["scale"], np.float32)
        return [sdk.Features([[scale * len(t.text)] for t in u.tokens], [len(u.tokens), len(u.text)]) for u in batch]

    def tag(self, utterances):
        self.batch = len(utterances)
        return [sdk.Answer([self.span(u)], {"extra": 1}) for u in utterances]

    def span(self, u):
        if u.text == "fail":
            raise KeyError("as asked")
        value = {"training": self.seen, "features": features(u), "threads": self.runtime.threads}
        if u.zone:
            value |= {"zone": u.zone, "now": u.now.isoformat(), "batch": self.batch}
        if u.spans:
            return sdk.Span(u.spans[0].start, u.spans[0].end, "x", value=[u.intent, u.spans[0].entity, np.int64(7)])
        return sdk.Span(u.tokens[0].start, u.tokens[0].end, "seen", value=value, info={"unit": "none"})


def discover(corpus, options):
    lengths = np.array([u.vector[0] if u.vector.size else 0 for u in corpus.utterances])
    return sdk.Discovery([sdk.Group("short"), sdk.Group("long", words=["many"])], lengths > 2)


if __name__ == "__main__":
    sdk.serve(
        sdk.Plugin("witness", "2.0", "Says what it saw.", Options, train, Model, ["1", "2"], fit=fit, discover=discover)
    )
