"""Files, spans and edits. Offsets are UTF-8 bytes; lines exist only at the edge."""
