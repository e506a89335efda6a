# How model.nlu was made, with the mock plugin in its two roles and -ignores=4 for the reader. It must open
# in every later release, so never make it again: add a folder for a new format instead.
data: {train: data.csv}
featurizers:
  encoder: {plugin: encoder}
taggers:
  reader: {plugin: reader}
