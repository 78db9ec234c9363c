"""Does an input give the answer away?"""
