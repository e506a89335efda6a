nlu:
- intent: greet
  examples: |
    - caf\u00e9 \ud83d\ude00 for [Ana](name)
- lookup: name
  examples: |
    - Bo
    - Jean-Luc
