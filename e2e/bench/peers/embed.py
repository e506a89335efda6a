"""all-MiniLM-L6-v2 under the usual CPU runtimes, from text to a mean-pooled vector.

The speed peer for the encoder. Prints one JSON object: per runtime, utterances a second alone and in batches sorted by
length, and the mean and least cosine to float32 PyTorch.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

import corpus

MODEL, ONNX = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"
Forward = Callable[[np.ndarray, np.ndarray], np.ndarray]


def inputs(ids: np.ndarray, mask: np.ndarray) -> dict[str, np.ndarray]:
    return {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}


def pytorch(threads: int) -> Forward:
    import torch
    from transformers import AutoModel

    torch.set_num_threads(threads)
    model = AutoModel.from_pretrained(MODEL).eval().requires_grad_(False)
    return lambda ids, mask: model(torch.from_numpy(ids), torch.from_numpy(mask)).last_hidden_state.numpy()


def onnxruntime(file: str, threads: int) -> Forward:
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    session = ort.InferenceSession(hf_hub_download(ONNX, f"onnx/{file}"), options)
    return lambda ids, mask: session.run(None, inputs(ids, mask))[0]


def openvino(file: str, threads: int) -> Forward:
    """OpenVINO picks bfloat16 by itself where the processor has it."""
    import openvino as ov

    compiled = ov.Core().compile_model(hf_hub_download(ONNX, f"onnx/{file}"), "CPU", {"INFERENCE_NUM_THREADS": threads})
    request = compiled.create_infer_request()
    return lambda ids, mask: request.infer(inputs(ids, mask), share_outputs=True)[0]


def ctranslate2(threads: int) -> Forward:
    import ctranslate2 as ct

    with tempfile.TemporaryDirectory() as folder:
        ct.converters.TransformersConverter(MODEL).convert(folder, quantization="int8", force=True)
        encoder = ct.Encoder(folder, compute_type="int8", intra_threads=threads)
    return lambda ids, mask: np.array(
        encoder.forward_batch([i[m > 0].tolist() for i, m in zip(ids, mask)]).last_hidden_state
    )


def embed(forward: Forward, tokenizer: Tokenizer, texts: list[str], size: int) -> np.ndarray:
    pieces = [e.ids for e in tokenizer.encode_batch(texts)]
    order, vectors = np.argsort([len(p) for p in pieces]), np.zeros((len(texts), 384), np.float32)
    for start in range(0, len(texts), size):
        group = order[start : start + size]
        ids = np.array([pieces[i] + [0] * (len(pieces[group[-1]]) - len(pieces[i])) for i in group])
        mask = (ids > 0).astype(np.int64)
        vectors[group] = (forward(ids, mask) * mask[..., None].astype(np.float32)).sum(1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=Path, help="an utterance a line; SNIPS's test split by default")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--vectors", type=Path, help="write PyTorch's vectors here, as JSON")
    args = parser.parse_args()
    texts = (
        args.texts.read_text().splitlines() if args.texts else [" ".join(e.words) for e in corpus.load("snips", "test")]
    )
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    exact = embed(pytorch(args.threads), tokenizer, texts, 32)
    if args.vectors:
        args.vectors.write_text(json.dumps(exact.tolist()))

    runtimes: dict[str, Callable[[], Forward]] = {
        "pytorch": lambda: pytorch(args.threads),
        "onnxruntime": lambda: onnxruntime("model.onnx", args.threads),
        "onnxruntime_int8": lambda: onnxruntime("model_quantized.onnx", args.threads),
        "openvino": lambda: openvino("model.onnx", args.threads),
        "openvino_int8": lambda: openvino("model_quantized.onnx", args.threads),
        "ctranslate2_int8": lambda: ctranslate2(args.threads),
    }
    results = {}
    for name, load in runtimes.items():
        forward, rates = load(), {}
        embed(forward, tokenizer, texts, 32)
        for size in (1, 8, 32):
            seconds = []
            for _ in range(args.runs):
                start = time.perf_counter()
                vectors = embed(forward, tokenizer, texts, size)
                seconds.append(time.perf_counter() - start)
            rates[size] = round(len(texts) / statistics.median(seconds))
        cosines = (vectors * exact).sum(1)
        results[name] = {
            "alone_per_s": rates[1],
            "batched_per_s": max(rates.values()),
            "cosine": [round(float(f(cosines)), 4) for f in (np.mean, np.min)],
        }
    print(json.dumps(results))


if __name__ == "__main__":
    main()
