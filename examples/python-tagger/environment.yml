name: nluhost-python-tagger
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - grpcio
  - grpcio-tools
  - numpy
  - python-crfsuite
  # For checking the code.
  - mypy
  - ruff
