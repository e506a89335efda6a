# The end of section 3 of Zhou et al.: frames drafted from the 33-dimension patterns parse utterances.
#   nluhost discover -c builtin:cpm/frames --frames atis.yaml
#   (name the intents and slots in atis.yaml, and delete the rest)
#   nluhost train -c builtin:cpm/frames --set taggers.frames.file=atis.yaml -o frames.nlu
extends: simplex-33d.yaml
taggers:
  frames: {plugin: tagger-frames}
