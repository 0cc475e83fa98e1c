"""Kana-kanji conversion."""
