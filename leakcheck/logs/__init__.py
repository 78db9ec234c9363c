"""Experiment logs: readers fill one ledger of evaluations, and its history is what the rules judge."""
