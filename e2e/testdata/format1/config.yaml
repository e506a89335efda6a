# How model.nlu was made. It has every built-in plugin that stores anything, and must open in every
# later release, so never make it again: add a folder for a new format instead.
data: {train: nlu.yml}
featurizers:
  hints: {plugin: tagger-rules}
  library: {plugin: featurizer-external-lib}
  vectors: {plugin: featurizer-vectors, file: vectors.txt}
taggers:
  joint: {plugin: tagger-joint, embedding: 8, hidden: 8}
  past: {plugin: tagger-seqcnn, embedding: 8, filters: 4, hidden: 8}
  both: {plugin: tagger-bisCNN, embedding: 8, filters: 4, hidden: 8}
  rules: {plugin: tagger-rules}
  frames: {plugin: tagger-frames, file: frames.yaml}
  values: {plugin: tagger-values, kinds: [time, number]}
