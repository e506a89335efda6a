recipe: default.v1
assistant_id: flights
language: en
pipeline: []
policies:
- name: RulePolicy
