"""Reading TOML so that each key and string remembers where it was written."""

import re
from pathlib import Path
from typing import Any

import tomli

from protloc.data import limits
from protloc.data.errors import UserError
from protloc.io.text import read_text


class Written(str):
    """A key or string, with the place that messages name and the folder that paths start from."""

    place = ""
    folder = Path()


class RecipeError(UserError):
    """A mistake whose message already names its place."""


def written(text: str, place: str, folder: Path = Path()) -> Written:
    word = Written(text)
    word.place, word.folder = place, folder
    return word


def mistake(at: object, message: str) -> UserError:
    """An error about the key or string `at`."""
    place = getattr(at, "place", "")
    return RecipeError(f"{place}: {message}") if place else UserError(message)


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path, limits.RECIPE_BYTES)
    try:
        document = tomli.loads(text)
    except (ValueError, RecursionError) as error:
        hint = ""
        if re.search("[\u2018\u2019\u201c\u201d\xa0]", text):
            hint = " It holds curly quotes or non-breaking spaces: type plain ones."
        raise RecipeError(f"{path} is not valid TOML: {error}.{hint}") from None
    # The parser keeps keys in order, so the n-th use of a key is its n-th mention in the text.
    mentions: dict[str, list[int]] = {}
    for number, line in reversed(list(enumerate(text.split("\n"), 1))):
        keys = re.findall(r"""(?:^\s*\[*|[{,])\s{0,9}["']?([\w.-]+)["']? {0,40}[=\]]""", line)
        for key in keys if not line.lstrip().startswith("#") else ():
            mentions.setdefault(key, []).append(number)

    def mark(value: Any, place: str, depth: int) -> Any:
        if depth > limits.RECIPE_DEPTH:
            raise RecipeError(f"{place}: nesting is past the limit of {limits.RECIPE_DEPTH}.")
        if isinstance(value, dict):
            marked = {}
            for key, item in value.items():
                lines = mentions.get(key)
                here = f"{path}, line {lines.pop()}" if lines else place
                marked[written(key, here)] = mark(item, here, depth + 1)
            return marked
        if isinstance(value, list):
            return [mark(item, place, depth + 1) for item in value]
        return written(value, place, path.parent) if isinstance(value, str) else value

    marked: dict[str, Any] = mark(document, str(path), 0)
    return marked


def parse_setting(setting: str) -> tuple[str, Any]:
    """The key and value of KEY=VALUE. Strings need no quotes, which shells remove anyway."""
    key, equals, text = setting.partition("=")
    if not equals or not key.strip():
        raise UserError(f"--set {setting}: write KEY=VALUE, such as classifier.C=10.")
    return written(key.strip(), f"--set {key.strip()}"), _parse_value(text.strip())


def _parse_value(text: str) -> Any:
    try:
        return tomli.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        if flat := re.fullmatch(r"\[([^\[\]]*)\]", text):
            return [_parse_value(item.strip()) for item in flat[1].split(",")]
        return float(text) if re.fullmatch(r"-?\.\d+", text) else text
