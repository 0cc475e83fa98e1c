"""A result as steps: terms, formulas and sentences, in a language and a notation."""
