"""The two web applications, and the socket that they are served on."""
