"""The jobs behind the commands: they join stores, taggers and files."""
