"""Prints PyTorch's mean-pooled vector for each text of standard input. Both are a line of JSON each."""

import argparse
import json
import sys
from pathlib import Path

import torch
from tokenizers import Tokenizer
from transformers import AutoModel

BATCH = 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="the model's folder")
    parser.add_argument("--prefix", default="")
    args = parser.parse_args()
    model = AutoModel.from_pretrained(args.model).eval().requires_grad_(False)
    tokenizer = Tokenizer.from_file(str(args.model / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.enable_padding(pad_id=model.config.pad_token_id)
    modules = args.model / "modules.json"
    normalize = modules.exists() and "Normalize" in modules.read_text()
    texts = [args.prefix + json.loads(line) for line in sys.stdin]
    for start in range(0, len(texts), BATCH):
        batch = tokenizer.encode_batch(texts[start : start + BATCH])
        mask = torch.tensor([each.attention_mask for each in batch])
        states = model(input_ids=torch.tensor([each.ids for each in batch]), attention_mask=mask).last_hidden_state
        means = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        for vector in (torch.nn.functional.normalize(means) if normalize else means).tolist():
            print(json.dumps(vector))


if __name__ == "__main__":
    main()
