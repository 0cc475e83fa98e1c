"""Recognising spoken words."""
