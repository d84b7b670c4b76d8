"""All that tensorhound knows of PyTorch."""
