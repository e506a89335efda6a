version: "3.1"
nlu:
- intent: greet
  examples: |
    - hello
    - hi there
    - good morning
    - hey
- intent: book_flight
  examples: |
    - book a flight
    - I need a plane ticket
    - book a flight to [Oslo]{"entity": "city", "role": "to"}
    - I want to fly to [Lima]{"entity": "city", "role": "to"}
    - get me a flight to [Cairo]{"entity": "city", "role": "to"} please
    - I need a flight from [Rome]{"entity": "city", "role": "from"}
    - fly me from [Lima]{"entity": "city", "role": "from"} to [Rome]{"entity": "city", "role": "to"}
    - a ticket from [Oslo]{"entity": "city", "role": "from"} to [NYC]{"entity": "city", "role": "to", "value": "New York"}
    - book a flight to [Porto]{"entity": "city", "role": "to"} from [Cairo]{"entity": "city", "role": "from"}
- intent: inform
  examples: |
    - [Oslo](city)
    - [Porto](city)
    - [Cairo](city)
    - 2
    - three
    - we are four
    - 5 people
- intent: faq/bags
  examples: |
    - how many bags can I take
    - is luggage included
    - what does a suitcase cost
    - may I check in a second bag
- intent: faq/pets
  examples: |
    - can I bring my dog
    - are cats allowed on board
    - do you take pets
    - may my dog sit in the cabin
- synonym: New York
  examples: |
    - the big apple
- lookup: city
  examples: |
    - Nairobi
    - Tbilisi
    - New York
- regex: booking_code
  examples: |
    - \b[A-Z]{2}\d{4}\b
