extends: ../atis-base.yaml
taggers:
  slots: {plugin: tagger-bisCNN, embedding: 100, unk: false}
published: {f1: 0.7408}
