"""The paper's three measures."""
