extends: ../atis-base.yaml
featurizers:
  library: {plugin: featurizer-external-lib, preset: atis}
taggers:
  slots: {plugin: tagger-seqcnn, embedding: 100, unk: true}
published: {f1: 0.9213}
