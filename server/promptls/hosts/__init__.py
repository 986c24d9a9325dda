"""What each runner, SDK helper or prompt format does to a schema before sending it."""
