# The default model, whose taggers also get this plugin's rows.
extends: builtin:default
plugins:
  my-featurizer:
    command: [python, main.py] # activate the plugin's environment first, or name its interpreter here
featurizers:
  mine: {plugin: my-featurizer, rare: 1}
