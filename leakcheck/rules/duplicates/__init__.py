"""Are held-out rows copies of training rows?"""
