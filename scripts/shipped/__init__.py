"""The steps that build the shipped model; `scripts/build_model.py` runs them."""
