"""Fits and checks the numbers in `ucphrase_index/_topics/parameters.py`."""
