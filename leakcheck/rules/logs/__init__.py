"""Rules about the history of the test set, as experiment logs record it."""
