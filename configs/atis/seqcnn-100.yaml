extends: ../atis-base.yaml
taggers:
  slots: {plugin: tagger-seqcnn, embedding: 100, unk: false}
published: {f1: 0.7005}
