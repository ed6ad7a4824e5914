"""What is known of an index: its settings, statistics and mapping, and a plan for it."""
