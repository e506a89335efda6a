name: nluhost-python-tagger
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - grpcio
  - numpy
  - protobuf
  - python-crfsuite
  # For checking the code, and that of the package.
  - grpcio-tools
  - mypy
  - pytest
  - ruff
  - pip
  - pip:
      - ../../sdk/python
