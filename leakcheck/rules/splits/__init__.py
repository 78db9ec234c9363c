"""Is the assignment itself sound?"""
