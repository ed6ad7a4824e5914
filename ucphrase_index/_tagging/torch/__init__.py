"""The networks that need PyTorch: attention, types, and the fast tagger on a GPU."""
