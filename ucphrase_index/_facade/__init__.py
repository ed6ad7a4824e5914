"""What the commands do beyond the public API. `cli` imports nothing deeper than this."""
