"""All that tensorhound knows of JAX."""
