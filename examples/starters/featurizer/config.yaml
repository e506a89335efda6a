# The default model, whose taggers also get this plugin's rows.
extends: builtin:default
plugins:
  my-featurizer:
    command: ./nluhost-plugin-my-featurizer
featurizers:
  mine: {plugin: my-featurizer, rare: 1}
