"""A run of EM as steps: what each update is made of, why it climbs, and how it ended."""
