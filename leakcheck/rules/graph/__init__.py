"""Are held-out rows next to training rows?"""
