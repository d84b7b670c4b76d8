"""All that tensorhound knows of ONNX Runtime."""
