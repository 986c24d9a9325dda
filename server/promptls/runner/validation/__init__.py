"""Validating data against JSON Schema.

It happens in a child process, which ends itself when a pattern or a union takes too long.
No schema is ever fetched.
"""
