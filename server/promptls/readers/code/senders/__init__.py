"""Finding the places that may send a schema, and reading each."""
