"""Links, time and labels in; a split that honours them all out."""
