"""The rules, one to a file in a folder for each family, and the engine that runs them."""
