# The default model, with the vectors of a pretrained encoder that is left as it is.
extends: builtin:default
featurizers:
  encoder: {plugin: featurizer-encoder}
discovery:
  groups: {plugin: discovery-groups}
  patterns: {weighting: vectors, grouping: none}
