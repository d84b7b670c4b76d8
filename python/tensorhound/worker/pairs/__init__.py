"""Two models side by side, for `compare`."""
