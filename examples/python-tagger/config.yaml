# The Python tagger, with a Go plugin on each side: one marks the words that lookups and regexes
# match, and one answers with the matches. Activate environment.yml, or name its interpreter:
#   --plugin "python-tagger=/path/to/python examples/python-tagger/tagger.py"
plugins:
  python-tagger:
    command: [python, tagger.py]
featurizers:
  hints: {plugin: tagger-rules}
taggers:
  crf: {plugin: python-tagger}
  rules: {plugin: tagger-rules}
