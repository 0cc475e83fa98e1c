"""The words for an emission family: its messages if it has any, or else the names that it gives itself."""

from hmmviz.explain.wording import Wording, catalogue
from hmmviz.model import Emission


def family_words(emission: Emission, key: str, default: str, say: Wording, **values: object) -> str:
    """The message `family.<the family's name>.<key>`, or `default` if there is none."""
    key = f"family.{emission.family}.{key}"
    return say(key, **values) if key in catalogue(say.language) else default


def noun(emission: Emission, name: str, say: Wording) -> str:
    """What one value of a parameter is called."""
    return family_words(emission, f"{name}.noun", emission.describe(name).noun, say)
