from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

# These need Firefox, WebKit and their drivers, so they run only when named: pytest tests/engines
collect_ignore = ["engines"]
