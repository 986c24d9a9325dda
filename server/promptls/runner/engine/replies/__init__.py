"""Reading a model's reply.

Prose and code fences around the data are tolerated, but malformed data is never corrected.
"""
