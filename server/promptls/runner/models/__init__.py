"""Choosing a model, reaching it and streaming its reply.

A request's body is built without any SDK, which is imported only to send it.
"""
