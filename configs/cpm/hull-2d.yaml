# Figure 2 of Zhou et al.: the convex hull of ATIS, which they call the NO-type polytope.
extends: simplex-2d.yaml
discovery:
  patterns: {polytope: hull}
