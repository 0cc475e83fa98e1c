"""Problems, known mistakes and verdicts: all that judges a learner's work, and nothing that draws it."""
