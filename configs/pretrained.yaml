# The best scores: the default model, with a pretrained encoder that is fine-tuned on the data.
# Discovery reads the frozen encoder that this inherits. No tagger does, so training leaves that out.
extends: builtin:frozen
taggers:
  joint: null
  encoder: {plugin: tagger-encoder}
