# Makes `nluhost discover` run this plugin.
plugins:
  my-discovery:
    command: [python, main.py] # activate the plugin's environment first, or name its interpreter here
discovery:
  mine: {plugin: my-discovery, words: 2}
