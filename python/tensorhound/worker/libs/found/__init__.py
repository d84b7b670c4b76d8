"""Any array library that has no adapter of its own."""
