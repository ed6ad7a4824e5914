"""The web pages for browsing an index."""
