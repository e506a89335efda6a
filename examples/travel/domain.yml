# The intents and entities of the travel example, whose sentences are model-labelled.
version: "3.1"

intents:
- book_flight
- ask_fare
- flight_status
- change_booking
- cancel_booking
- baggage
- book_hotel
- rent_car
- ask_weather
- greet
- goodbye

entities:
- city:
    roles: [from, to]
- date
- time
- class
- airline
- party_size
- flight_number
- booking_code
- luggage
- room_type
- vehicle
