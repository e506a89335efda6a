extends: ../atis-base.yaml
taggers:
  slots: {plugin: tagger-seqcnn, embedding: 100, unk: true}
published: {f1: 0.8275}
