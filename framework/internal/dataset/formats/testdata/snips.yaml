type: intent
name: order_tea
slots:
  - name: tea
    entity: tea
utterances:
  - a pot of [tea](green tea), please
  - two [tea] to [city:city](Zürich)
---
type: intent
name: greet
utterances:
  - hello there
  - it's me again
---
type: entity
name: tea
values:
  - maté
