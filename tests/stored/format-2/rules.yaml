version: 2
block: [experimental results]
block-pattern:
  - "last *"
merge:
  tidal power: tidal energy
relabel:
  sea ice: Sea Ice
boilerplate:
  - This message is confidential.
not-boilerplate:
  - soil moisture
