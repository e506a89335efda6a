# Makes `nluhost discover` run this plugin.
plugins:
  my-discovery:
    command: ./nluhost-plugin-my-discovery
discovery:
  mine: {plugin: my-discovery, words: 2}
