"""What is learnt from a whole collection: its terms, topics and boilerplate."""
