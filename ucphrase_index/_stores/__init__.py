"""Where documents live: a cluster or the embedded store. Stores know nothing of tensors."""
