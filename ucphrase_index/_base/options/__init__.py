"""The options that the Python API and the command line share, each declared once.

A field of one of these dataclasses is all that an option needs. It becomes an argument, a flag, a
key of the config file and a row of the manual, and it is remembered and hashed if it says so.
"""
