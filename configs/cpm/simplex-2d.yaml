# Figure 3 of Zhou et al.: the minimum-volume triangle around ATIS. The other configs here extend this one.
data: {train: "corpus:atis/train"}
tokenizer: spaces
featurizers:
  # It only names word classes in templates, as in "from CITY to CITY".
  library: {plugin: featurizer-external-lib, preset: atis}
discovery:
  patterns: {plugin: discovery-cpm, polytope: simplex, dims: [2], grouping: vertices}
