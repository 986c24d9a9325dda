"""Following a sender out through the wrappers around it."""
