"""Prints the ids that Hugging Face's tokenizers gives to texts, special tokens included.

Each line of the input is a JSON string, and each line of the output a JSON list.
"""

import argparse
import json
import sys
from itertools import islice

from tokenizers import Tokenizer

BATCH_SIZE = 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokenizer", help="the path of a tokenizer.json")
    tokenizer = Tokenizer.from_file(parser.parse_args().tokenizer)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    while texts := [json.loads(line) for line in islice(sys.stdin.buffer, BATCH_SIZE)]:
        sys.stdout.writelines(f"{encoding.ids}\n" for encoding in tokenizer.encode_batch_fast(texts))


if __name__ == "__main__":
    main()
