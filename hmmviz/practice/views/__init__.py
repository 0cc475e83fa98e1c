"""The practice mode of the player, worksheets, and pictures of a learner's own work."""
