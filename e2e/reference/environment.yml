channels: [conda-forge]
dependencies: [python=3.12, pytorch-cpu, transformers, tokenizers]
