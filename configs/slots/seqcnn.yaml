# tagger-seqcnn alone, for any data: it finds slots, and no intents.
taggers:
  slots: {plugin: tagger-seqcnn}
