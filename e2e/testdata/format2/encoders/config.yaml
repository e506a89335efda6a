# The encoder is the one that plugins/internal/transformer/transformertest/tiny writes.
extends: builtin:default
featurizers:
  encoder: {plugin: featurizer-encoder, model: ./tiny}
taggers:
  joint: {embedding: 8, hidden: 8, networks: 1}
  encoder: {plugin: tagger-encoder, model: ./tiny}
