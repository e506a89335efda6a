channels: [conda-forge]
dependencies: [python=3.10, uv]
