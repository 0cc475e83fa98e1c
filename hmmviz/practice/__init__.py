"""Problems, known mistakes and verdicts: judging a learner's work, with its views and messages."""
