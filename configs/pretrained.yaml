# The best scores: the default model, with a pretrained encoder that is fine-tuned on the data.
extends: builtin:default
taggers:
  joint: null
  encoder: {plugin: tagger-encoder}
