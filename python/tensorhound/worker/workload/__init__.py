"""Lives in the user's own command under `tensorhound record`, and writes down its tensor calls."""
