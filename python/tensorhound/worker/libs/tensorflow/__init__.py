"""All that tensorhound knows of TensorFlow."""
