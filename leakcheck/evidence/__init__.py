"""Links and summaries: what is true of the data, computed once and shared by every rule."""
