"""The web explorer: pages rendered on the server, with all of their state in the URL."""
