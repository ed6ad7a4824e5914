"""Divides a job among workers that each read from the store and write to it for themselves."""
