"""Gives documents the headings of a user's own thesaurus."""
