"""Reading the YAML that an operator writes: the image index and build profiles."""

from loccit._errors import InputError


def load_yaml(text: str, place: object) -> object:
    """YAML in which every scalar stays text, so that a task named `no` or `2024` keeps its name."""
    import yaml

    try:
        return yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(
            f"{place}:{mark.line + 1 if mark else 1}: not valid YAML "
            f"({getattr(error, 'problem', None) or error}). Correct that line."
        ) from None
