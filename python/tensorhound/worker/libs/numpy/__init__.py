"""All that tensorhound knows of NumPy."""
