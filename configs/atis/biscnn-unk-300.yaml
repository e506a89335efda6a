extends: ../atis-base.yaml
taggers:
  slots: {plugin: tagger-bisCNN, embedding: 300, unk: true}
published: {f1: 0.9575}
