"""One module for each example. Every Story defined here is generated and tested."""
