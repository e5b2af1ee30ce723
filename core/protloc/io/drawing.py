"""Plots as SVG or PNG, in one style."""

import base64
import io
import re
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from protloc.data.errors import UserError
from protloc.io.atomic import atomic_write

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours stay apart under each kind of colour blindness. Their yellow is left
# out, as too pale for a line.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#000000")
BLUE, ORANGE, GREEN = COLOURS[:3]
INK, GREY = "#1c2733", "#7b8794"

_STYLE: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"],
    "font.size": 10,
    "text.color": INK,
    "text.parse_math": False,  # a $ in a protein's id is text
    "text.usetex": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.fonttype": "none",  # text stays editable
    "svg.hashsalt": "protloc",  # the same plot gives the same file
}
_style_lock = threading.Lock()  # matplotlib's settings belong to the process


@attrs.frozen
class Plot:
    """`draw` fills a figure of `size` inches.

    `subject` is the protein or recipe that it shows. A saved figure has no page around it, so the
    subject stands in the figure and in its file's name.
    """

    name: str
    title: str
    caption: str
    size: tuple[float, float]
    draw: Callable[["Figure"], None]
    subject: str = ""

    @property
    def stem(self) -> str:
        """Of a saved file's name."""
        subject = re.sub(r"[^\w.-]+", "_", label(self.subject, 120))
        return f"{subject}-{self.name}" if subject else self.name

    def image(self, kind: str = "svg") -> bytes:
        import matplotlib
        from matplotlib.figure import Figure

        file = io.BytesIO()
        with _style_lock, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # a viewer has its own fonts
            figure = Figure(self.size, layout="constrained")
            if self.subject:
                line = int(12 * self.size[0])
                title = textwrap.fill(label(self.subject, 3 * line), line, break_on_hyphens=False)
                figure.suptitle(title, x=0.005, ha="left", size=9)
            self.draw(figure)
            figure.savefig(file, format=kind, dpi=300, metadata={"Date": None})
        return file.getvalue()

    def address(self) -> str:
        """The SVG as a data URL."""
        return "data:image/svg+xml;base64," + base64.b64encode(self.image()).decode()

    def save(self, path: str | PathLike[str]) -> None:
        """Write an .svg or .png file."""
        image = self.image(image_kind(path))
        with atomic_write(path) as file:
            file.write(image)


def image_kind(path: str | PathLike[str]) -> str:
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in ("svg", "png"):
        raise UserError(f"Cannot draw {path}: end its name in .svg or .png.")
    return kind


def label(text: str, most: int = 24) -> str:
    """Users' text as a plot can hold it: short, and without the control codes that XML forbids.

    The middle goes, since names mostly differ at their ends.
    """
    if len(text) > most:
        text = text[: most // 2] + "\N{HORIZONTAL ELLIPSIS}" + text[most // 2 + 1 - most :]
    return "".join(letter if letter.isprintable() else " " for letter in text)


def labels(names: Iterable[str], most: int = 24) -> list[str]:
    """A `label` for each name, on as many lines of `most` letters as keep it from another's."""
    names = list(names)

    def shortest(name: str) -> str:
        others, width = set(names) - {name}, most
        while width < len(name) and label(name, width) in {label(one, width) for one in others}:
            width += most
        shown = label(name, width)
        return "\n".join(shown[start : start + most] for start in range(0, len(shown), most))

    return [shortest(name) for name in names]
