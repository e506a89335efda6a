extends: ../atis-base.yaml
featurizers:
  library: {plugin: featurizer-external-lib, preset: atis}
taggers:
  slots: {plugin: tagger-seqcnn, embedding: 100, unk: false}
published: {f1: 0.8357}
