# A model of this plugin alone. To run it beside the default taggers, add `extends: builtin:default`.
plugins:
  my-tagger:
    command: [python, main.py] # activate the plugin's environment first, or name its interpreter here
taggers:
  mine: {plugin: my-tagger, share: 0.5}
