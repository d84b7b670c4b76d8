"""All that tensorhound knows of MindSpore."""
