language: en
pipeline: []
