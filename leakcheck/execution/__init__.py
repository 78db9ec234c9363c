"""Runs functions over the chunks of a table. It only schedules, and knows nothing of leaks."""
