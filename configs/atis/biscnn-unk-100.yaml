extends: ../atis-base.yaml
taggers:
  slots: {plugin: tagger-bisCNN, embedding: 100, unk: true}
published: {f1: 0.8544}
