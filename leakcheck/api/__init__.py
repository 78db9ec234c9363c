"""The functions and classes that users call. Each takes its input through the layers below."""
