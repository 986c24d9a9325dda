"""Runs Prompty, Dotprompt and `.prompt.yml` files. Each module makes one format's messages.

Only the template's own text starts a message: whatever an input holds stays text.
"""
