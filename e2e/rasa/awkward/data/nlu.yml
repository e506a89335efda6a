version: "2.0"
nlu:
- intent: no
  examples: |
    - no: never # not a comment
    -nope
    - "no"
    a line with no dash
    - 🙅 not [this one](choice), [that](choice:other: thing)
- intent: order+greet
  metadata: {team: shop}
  examples:
  - text: |
      hi, [two]{"entity": "count", "value": "2", "group": "1"} [rain](fabric)proof coats [sic]
    metadata: {source: mail}
  - text: |
      off to [Lyon][{"entity": "city", "role": "to"}, {"entity": "team"}]
- intent: no
  examples: |
    - nope
    - [not] (an entity)
- regex: code
  examples: |
    - [A-Z]{2}\d{3}
rules:
- rule: shares the file
  steps: [{intent: no}, {action: utter_ok}]
