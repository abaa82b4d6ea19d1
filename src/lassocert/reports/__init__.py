"""Views of a saved record."""
