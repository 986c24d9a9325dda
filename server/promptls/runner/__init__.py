"""Running a prompt: the only code that uses the network or starts a program.

A prompt source, in `sources`, turns one kind of file into conversations. `engine` sends those
through `models`, checks the replies with `validation`, and saves the result with `output`.
`batch` runs one prompt for many inputs, and `sandbox` confines a script.

Keys stay in this process, and data that failed validation is never handed on as a result.
"""
