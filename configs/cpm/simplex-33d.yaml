# Table 3 of Zhou et al.
extends: simplex-2d.yaml
discovery:
  patterns: {dims: [33]}
