"""One module for each format. Every `Reader` that is defined here is used."""
