"""The steps that build the shipped model for ten languages."""
