# Invented and model-labelled.
nlu:
- intent: order
  examples: |
    - a pot of [sencha](tea) please
    - bring me some [oolong](tea)
    - i would like [masala chai](tea:chai)
- intent: track
  examples: |
    - where is order [AB123](order_id)
    - track order [XY987](order_id)
    - has order [QQ555](order_id) left
- lookup: tea
  examples: |
    - sencha
    - earl grey
- regex: order_id
  examples: |
    - [A-Z]{2}\d{3}
