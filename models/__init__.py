"""The shipped models, one folder each, and the tables of general word usage."""
