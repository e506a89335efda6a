# What the travel model must keep getting right. docs/testing.md has every key, and a CI job.
#   nluhost test examples/travel/suite.yaml --junit junit.xml
data: {train: data/, test: tests/}

floors:
  intents.accuracy: 0.85
  slots.f1: 0.85
  intents.labels.*.recall: 0.5
  intents.labels.cancel_booking.precision: 0.75 # cancelling by mistake costs the most
  slots.labels.city:to.recall: 0.8
ceilings:
  intents.fallback_rate: 0.2

# Each of the 88 test examples is worth over a point, so the limit is loose.
# After a change that you mean to keep, run with --update-baseline.
baseline:
  file: baseline.json
  max_drop: {intents.accuracy: 0.05, slots.f1: 0.05}

utterances:
  - text: I need a flight from Boston to Denver
    intent: book_flight
    slots: {city:from: Boston, city:to: Denver}
  - text: "what's the weather like in [Paris](city) [tomorrow](date)"
    intent: ask_weather
  - text: hello there
    intent: greet
    slots: {}
  - text: xqzvk
    fallback: true
