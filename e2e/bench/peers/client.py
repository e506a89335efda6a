"""Times nluhost's own Python client over a local binary. Reads the texts as JSON, and prints one JSON object."""

import argparse
import json
import statistics
import sys
import timeit
from collections.abc import Callable

from nluhost import Model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    parser.add_argument("model")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    job = json.load(sys.stdin)
    lone, bulk, keys = job["lone"], job["bulk"], job["keys"] or {}

    def seconds(work: Callable[[], object]) -> float:
        return statistics.median(timeit.repeat(work, "gc.enable()", number=1, repeat=args.runs))

    with Model.load(args.model, binary=args.binary) as model:
        alone = seconds(lambda: [model.parse(text, **keys) for text in lone])
        batched = seconds(lambda: model.parse_batch(bulk, **keys))
    print(json.dumps({"alone_per_s": len(lone) / alone, "batched_per_s": len(bulk) / batched}))


if __name__ == "__main__":
    main()
