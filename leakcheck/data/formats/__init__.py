"""One reader for each kind of input. A reader yields raw values and leaves their meaning to the schema."""
