ALL-UNNAMED:
  - outbound_network
