"""Runs tagging and jobs on threads, on processes or on Ray, and feeds GPUs."""
