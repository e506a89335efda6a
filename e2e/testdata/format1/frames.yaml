version: 1
intents:
  - {name: order, words: [pot, bring, like]}
  - {name: track, words: [where, track, order]}
classes:
  - name: ROOM
    values: [garden, attic]
    slots: [{name: room, after: the}]
