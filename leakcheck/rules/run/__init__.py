"""Rules that judge a watched run."""
