# Every later release must read this file.
version: 1

intents:
  - name: book_flight
    size: 46
    words: [flight, fly, <number>]
    templates:
      - from CITY to CITY
    examples:
      - "fly me to Oslo, please"

  - name: no
    words: [007]

classes:
  - name: CITY
    values: [oslo,
      st. louis]
    slots:
      - {name: "city:from", after: from}   # 12 times
      - {name: "city:from", before: to}
      - {name: city}
