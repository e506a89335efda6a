# Held-out travel requests to score on. The sentences are invented and model-labelled.
version: "3.1"

nlu:
- intent: book_flight
  examples: |
    - I need a flight from [Denver]{"entity": "city", "role": "from"} to [Seattle]{"entity": "city", "role": "to"} on [Friday](date)
    - book [two](party_size) [economy](class) seats to [Lisbon]{"entity": "city", "role": "to"}
    - any [Delta](airline) flights out of [Boston]{"entity": "city", "role": "from"} [tomorrow](date) [morning](time)?
    - I want to fly to [Prague]{"entity": "city", "role": "to"} from [Madrid]{"entity": "city", "role": "from"} [next Tuesday](date)
    - get me on a plane to [Dallas]{"entity": "city", "role": "to"} [tonight](time)
    - show flights from [Calgary]{"entity": "city", "role": "from"} to [San Francisco]{"entity": "city", "role": "to"} before [8 am](time)
    - [Rome]{"entity": "city", "role": "from"} to [London]{"entity": "city", "role": "to"} on [July 9](date) in [business class](class)
    - can you reserve a seat to [Chicago]{"entity": "city", "role": "to"} with [United](airline)
    - we're [three](party_size) people going from [Miami]{"entity": "city", "role": "from"} to [Bogota]{"entity": "city", "role": "to"}
    - find me something leaving [Atlanta]{"entity": "city", "role": "from"} around [5 pm](time)

- intent: ask_fare
  examples: |
    - how much is a flight from [Boston]{"entity": "city", "role": "from"} to [Paris]{"entity": "city", "role": "to"}
    - cheapest fare to [Seattle]{"entity": "city", "role": "to"} on [Monday](date)
    - what does [first class](class) cost from [New York]{"entity": "city", "role": "from"} to [Los Angeles]{"entity": "city", "role": "to"}?
    - price of [two](party_size) tickets to [Budapest]{"entity": "city", "role": "to"} with [Lufthansa](airline)
    - what would it cost to leave [Tampa]{"entity": "city", "role": "from"} [tomorrow](date)
    - show me the lowest fares from [Phoenix]{"entity": "city", "role": "from"} to [Omaha]{"entity": "city", "role": "to"}
    - how expensive is it to fly to [Tokyo]{"entity": "city", "role": "to"} [next month](date)
    - [economy](class) prices from [Lisbon]{"entity": "city", "role": "from"} to [Berlin]{"entity": "city", "role": "to"} please
    - what's the airfare between [Dallas]{"entity": "city", "role": "from"} and [Denver]{"entity": "city", "role": "to"}

- intent: flight_status
  examples: |
    - is [DL845](flight_number) on time
    - has the flight from [Chicago]{"entity": "city", "role": "from"} landed?
    - what gate is [BA284](flight_number) leaving from
    - is the [United](airline) flight to [Seattle]{"entity": "city", "role": "to"} delayed [today](date)
    - when will [LH720](flight_number) arrive in [Beijing]{"entity": "city", "role": "to"}
    - status of flight [AF22](flight_number) please
    - did the [9 am](time) from [Denver]{"entity": "city", "role": "from"} take off yet
    - is my flight running late
    - track [EK17](flight_number) for me

- intent: change_booking
  examples: |
    - change my flight to [Saturday](date) [morning](time)
    - move reservation [W6LC2R](booking_code) to [June 11](date)
    - can I switch to a later flight to [Dallas]{"entity": "city", "role": "to"}
    - upgrade booking [D7PM4X](booking_code) to [first class](class)
    - I need to leave from [Baltimore]{"entity": "city", "role": "from"} instead
    - reschedule my [United](airline) trip for [next Monday](date)
    - rebook me on the [6 pm](time) please
    - I want to change the date on my ticket to [Vienna]{"entity": "city", "role": "to"}

- intent: cancel_booking
  examples: |
    - cancel my trip to [Chicago]{"entity": "city", "role": "to"}
    - please cancel booking [N8KE5V](booking_code)
    - I don't need my flight on [Thursday](date) anymore
    - I want a refund on my [Southwest](airline) ticket
    - cancel the [evening](time) flight from [Toronto]{"entity": "city", "role": "from"}
    - call off reservation [J2RW7B](booking_code)
    - cancel my seat on [DL310](flight_number)
    - we can't go, please cancel the tickets

- intent: baggage
  examples: |
    - how many bags are included in [business class](class)
    - can I bring my [guitar](luggage) on [United](airline)?
    - my [suitcase](luggage) never showed up in [Miami]{"entity": "city", "role": "to"}
    - what's the weight limit for a [carry-on](luggage)
    - how much is it to check a [snowboard](luggage)
    - baggage allowance on [Air France](airline)
    - add an extra bag to reservation [Q9CF4U](booking_code)
    - my luggage from [Berlin]{"entity": "city", "role": "from"} is lost

- intent: book_hotel
  examples: |
    - book a hotel in [Madrid](city) for [Thursday](date)
    - I need a [double room](room_type) in [Seattle](city) [tonight](time)
    - somewhere to stay in [Florence](city) for [two](party_size)
    - any rooms near the airport in [Dallas](city)?
    - reserve a [suite](room_type) for [next Friday](date)
    - find me a cheap hotel in [Bangkok](city)
    - we want accommodation in [Denver](city) [this weekend](date)
    - can you book a [single room](room_type) in [Oslo](city)

- intent: rent_car
  examples: |
    - rent a car in [Seattle](city) for [Tuesday](date)
    - I need an [SUV](vehicle) in [Calgary](city)
    - can I hire a [convertible](vehicle) in [Barcelona](city) [next week](date)
    - book a rental car at the [Chicago](city) airport
    - pick up a [sedan](vehicle) at [9 am](time) [tomorrow](date)
    - any cars to rent in [Nashville](city)?
    - we want a [van](vehicle) for [six](party_size) people
    - how much to hire a car in [Athens](city)

- intent: ask_weather
  examples: |
    - what's the weather like in [Paris](city) on [Friday](date)
    - will it snow in [Denver](city) [tomorrow](date)?
    - how warm is it in [Marrakesh](city)
    - forecast for [Boston](city) [next week](date)
    - do I need an umbrella in [Dublin](city) [today](date)
    - is it cold in [Toronto](city) [tonight](time)
    - temperature in [Houston](city) please
    - is it going to rain [this weekend](date)

- intent: greet
  examples: |
    - hello there
    - hi!
    - hey, good morning
    - good evening, how are you?
    - hi again
    - hello, can you help?

- intent: goodbye
  examples: |
    - bye for now
    - thanks, goodbye
    - that's all for today, thank you
    - see you
    - thank you very much
    - ok, I'm all done
