__version__ = "0.1.0"
JSON_SCHEMA = 1  # the version of every JSON document that leakcheck prints
