# The model that you get with no config. To change a part, start your own with
# `extends: builtin:default`; to drop a stage, set it to null.
featurizers: {}
taggers:
  values: {plugin: tagger-values, kinds: auto}
discovery:
  patterns: {plugin: discovery-cpm, weighting: tfidf}
fallback:
  threshold: 0.3
