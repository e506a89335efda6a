# A model of this plugin alone. To run it beside the default taggers, add `extends: builtin:default`.
plugins:
  my-tagger:
    command: ./nluhost-plugin-my-tagger
taggers:
  mine: {plugin: my-tagger, share: 0.5}
