"""What a check produces, before anything is printed."""
