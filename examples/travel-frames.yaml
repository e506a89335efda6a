# The frames of docs/frames.md: a draft of examples/travel, edited by a model.
version: 1

intents:
  - name: book_flight
    words: [fly, flight, book, seat, from, to]
  - name: ask_fare
    words: [much, price, cost, fare, cheapest, expensive]
  - name: flight_status
    words: [delayed, status, gate, arrive, departure, landed, late, terminal, time]
  - name: change_booking
    words: [change, move, rebook, switch, swap, later, earlier, reschedule]
  - name: cancel_booking
    words: [cancel, refund, cancellation]
  - name: baggage
    words: [bag, luggage, baggage, suitcase, carry, checked]
  - name: book_hotel
    words: [hotel, room, stay, nights]
  - name: rent_car
    words: [car, rental, rent, hire, suv, pick, drive]
  - name: ask_weather
    words: [weather, rain, forecast, snow, cold, hot, temperature]
  - name: greet
    words: [hello, hi, hey]
    examples: [good morning, good afternoon, good evening]
  - name: goodbye
    words: [bye, goodbye, thanks, all, see]

classes:
  - name: CITY
    values: [boston, denver, chicago, seattle, atlanta, miami, rome, las vegas, lisbon, orlando, phoenix, tokyo,
      dubai, honolulu, houston, madrid, portland, san francisco, austin, berlin,
      minneapolis, new york, oslo, singapore, sydney, barcelona, cape town, detroit, milan, montreal, nashville,
      newark, oakland, salt lake city, san diego, vancouver, athens, auckland, cancun, charlotte, frankfurt,
      lima, los angeles, manchester, memphis, munich, new orleans, reykjavik, tampa, warsaw, anchorage, bangkok,
      buenos aires, copenhagen, delhi, edinburgh, fort lauderdale, hong kong, istanbul, kansas city, kyoto, lyon,
      mexico city, mumbai, nairobi, nyc, raleigh, sacramento, san juan, seoul, tel aviv, venice, vienna,
      washington, wellington]
    slots:
      - {name: city:to, after: to}
      - {name: city:from, after: from}
      - {name: city}

  - name: CITY
    values: [paris, toronto, zurich, amsterdam, san jose, tacoma]

  - name: DAY
    values: [tomorrow, today, next week, tonight, this weekend, next month]
    slots:
      - {name: date}

  - name: DAY
    values: [friday, monday, saturday, sunday, thursday, tuesday, wednesday]
