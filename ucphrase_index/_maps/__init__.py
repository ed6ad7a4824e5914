"""A map of a collection: its topics as a network, in clusters."""
