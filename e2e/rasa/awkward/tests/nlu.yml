nlu:
- intent: greet
  examples: |
    - held out
