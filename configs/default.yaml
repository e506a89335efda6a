# The model that you get with no config. To change a part, start your own with
# `extends: builtin:default`; to drop a stage, set it to null.
featurizers:
  hints: {plugin: tagger-rules}
taggers:
  joint: {plugin: tagger-joint}
  rules: {plugin: tagger-rules}
  values: {plugin: tagger-values, kinds: auto}
discovery:
  patterns: {plugin: discovery-cpm, weighting: tfidf}
fallback:
  threshold: 0.3
