# Parses with a frames file, as `nluhost label` does:
#   nluhost train -c builtin:frames --set taggers.frames.file=frames.yaml -o frames.nlu
taggers:
  frames: {plugin: tagger-frames}
