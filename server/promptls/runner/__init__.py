"""Running a prompt: the only code that uses the network or starts a program.

A prompt source (`source.py`) turns one kind of file into conversations. All that follows is shared.
Keys stay in this process, and data that failed validation is never handed on as a result.
"""
