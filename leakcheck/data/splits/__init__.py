"""Every way of saying which rows are trained on and which are held out."""
