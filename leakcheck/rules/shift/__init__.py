"""Do the splits come from one population?"""
