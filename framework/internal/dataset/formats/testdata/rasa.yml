version: "3.1"
nlu:
- intent: order_tea
  examples: |
    - a pot of [green tea](tea), please
    - two [maté](tea) to [Zürich](city)
- intent: greet
  examples: |
    - hello there
    - it's me again
