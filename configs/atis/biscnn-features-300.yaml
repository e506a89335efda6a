extends: ../atis-base.yaml
featurizers:
  library: {plugin: featurizer-external-lib, preset: atis}
taggers:
  slots: {plugin: tagger-bisCNN, embedding: 300, unk: false}
published: {f1: 0.9216}
