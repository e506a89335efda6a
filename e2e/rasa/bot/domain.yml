version: "3.1"
intents: [greet, book_flight, inform, faq, choose_seat, nlu_fallback]
entities:
- city: {roles: [from, to]}
- number
- seat
slots:
  origin:
    type: text
    mappings:
    - {type: from_entity, entity: city, role: from}
    - {type: from_entity, entity: city, conditions: [{active_loop: flight_form, requested_slot: origin}]}
  destination:
    type: text
    mappings:
    - {type: from_entity, entity: city, role: to}
    - {type: from_entity, entity: city, conditions: [{active_loop: flight_form, requested_slot: destination}]}
  travellers:
    type: any
    mappings:
    - {type: from_entity, entity: number}
  seat:
    type: text
    influence_conversation: false
    mappings:
    - {type: from_entity, entity: seat}
forms:
  flight_form:
    required_slots: [destination, origin, travellers]
responses:
  utter_greet:
  - text: Hello.
    buttons:
    - {title: Bags, payload: /faq/bags}
  utter_ask_destination: [{text: "Where to?"}]
  utter_ask_origin: [{text: "Where from?"}]
  utter_ask_travellers: [{text: "How many are flying?"}]
  utter_booked:
  - text: Booked {travellers} from {origin} to {destination}.
    buttons:
    - {title: Window, payload: '/choose_seat{{"seat": "window"}}'}
  utter_seat: [{text: "You have the {seat}."}]
  utter_rephrase: [{text: Please say that another way.}]
  utter_faq/bags: [{text: One bag is free.}]
  utter_faq/pets: [{text: Small pets may fly.}]
