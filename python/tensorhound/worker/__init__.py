"""The part of tensorhound that lives in the process of the library under test."""
