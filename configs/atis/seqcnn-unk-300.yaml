extends: ../atis-base.yaml
taggers:
  slots: {plugin: tagger-seqcnn, embedding: 300, unk: true}
published: {f1: 0.9537}
