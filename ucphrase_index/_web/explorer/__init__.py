"""The read-only web pages for browsing an index."""
