"""Does training see the future?"""
