nlu:
- intent: fly
  examples: |
    - a flight to [Oslo](city)
    - book a flight from [Lima](city)
    - fly to [Riga](city)
- intent: inform
  examples: |
    - [2](seats)
    - [Oslo](city)
- intent: deny
  examples: |
    - no
    - no way
- lookup: city
  examples: |
    - Córdoba
    - Bergen
