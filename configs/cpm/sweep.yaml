# Section 3.2 of Zhou et al.: every dimension from 2 to 50, and which vertex comes from which.
extends: simplex-2d.yaml
discovery:
  patterns:
    dims: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
           27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50]
