"""Textbook examples, downloads of real data, and readers for users' files."""
