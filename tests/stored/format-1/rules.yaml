version: 1
block: [experimental results]
merge:
  tidal power: tidal energy
relabel:
  sea ice: Sea Ice
