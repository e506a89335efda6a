# Tables 1 and 2 of Zhou et al. Table 2 reaches well down the list of nearest utterances.
extends: simplex-2d.yaml
discovery:
  patterns: {dims: [9], nearest: 50}
