"""The TikZ writer. Each mark becomes the statement that a person would write: a node, a box, an arrow."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from hmmviz.drawing import latex, shapes
from hmmviz.drawing.chart import binned
from hmmviz.drawing.marks import Box, Image, Mark, Maths, Shape, Style, Text
from hmmviz.drawing.theme import COLOURS, paint
from hmmviz.explain.formula import var

# The styles and commands that the statements use. A unit is a pixel of the canvas, and y counts downwards.
DEFINITIONS = r"""\usetikzlibrary{arrows.meta}
\tikzset{
  hmmviz/.style={x=1pt, y=-1pt, line join=round,
    every node/.style={inner sep=0pt, anchor=base, font=\fontsize{10}{12}\sffamily}},
  hv size/.style={scale=#1/10},
  hv bold/.style={font=\fontsize{10}{12}\sffamily\bfseries\boldmath},
  hv arrow/.style={-{Triangle[length=#1pt, width'=0pt 0.84, line width=0pt]}},
  hv dashed/.style={dash pattern=on 3.7\pgflinewidth off 1.6\pgflinewidth},
  hv dotted/.style={dash pattern=on \pgflinewidth off 1.65\pgflinewidth},
  hv dashdot/.style={dash pattern=on 6.4\pgflinewidth off 1.6\pgflinewidth
    on \pgflinewidth off 1.6\pgflinewidth}}
% How a formula marks where each of its terms comes from.
\providecommand\hvbox[1]{{\fboxsep=1pt\fboxrule=0.4pt\fbox{$#1$}}}
\providecommand\hvdots[1]{\sbox0{$#1$}\rlap{\lower\dimexpr\dp0+2pt\hbox to\wd0{%
  \leaders\hbox{\rule{0.7pt}{0.6pt}\kern1pt}\hfil}}\usebox0}
\providecommand\hvearlier[1]{\textcolor{hv-earlier}{\hvbox{#1}}}
\providecommand\hvlater[1]{\textcolor{hv-later}{\hvbox{\hvbox{#1}}}}
\providecommand\hvtransition[1]{\textcolor{hv-transition}{\underline{#1}}}
\providecommand\hvemission[1]{\textcolor{hv-emission}{\hvdots{#1}}}
\providecommand\hvmuted[1]{\textcolor{hv-muted}{#1}}
\providecommand\hvresult[1]{\boldsymbol{#1}}"""

_ANCHORS = {"left": "anchor=base west", "center": "", "right": "anchor=base east"}
_OUTLINES_AT_ONCE = 20  # TikZ takes quadratic time over a long path.
_SHADES, _LEAST_CELL = 16, 4  # how many opacities a heat map has, and the pixels across its smallest cell
_FAR = 8000  # TeX's lengths end at 16,383 pt.
_CIRCLE, _ROUNDED = shapes.discs((0, 0), 1), shapes.rounded(0, 0, 4, 4, 1)


def colours() -> list[str]:
    """The theme's colours by name. One that a deck has defined already is kept."""
    return [rf"\providecolor{{hv-{name}}}{{HTML}}{{{paint(name)[1:].upper()}}}" for name in COLOURS]


def statements(marks: Iterable[Mark]) -> list[str]:
    """The lines of a `tikzpicture` in the style `hmmviz`, in painting order."""
    plain = [part for m in marks for part in ([m] if isinstance(m, Maths) else getattr(m, "marks", [m]))]
    lines: list[str] = []
    painted = [mark for mark in plain if isinstance(mark, Shape | Image)]
    while painted:
        mark = painted.pop(0)
        if isinstance(mark, Image):
            lines += _image(mark)
        elif painted and isinstance(painted[0], Shape) and (arrows := _arrows(mark, painted[0])):
            lines += arrows
            del painted[0]
        else:
            lines += _shape(mark)
    return lines + [_node(mark) for mark in plain if isinstance(mark, Text | Maths)]


def _number(value: float) -> str:
    return f"{round(min(max(value, -_FAR), _FAR), 1) + 0:g}"


def _point(point: Sequence[float] | np.ndarray) -> str:
    return f"({_number(point[0])},{_number(point[1])})"


def rectangle(box: Box) -> str:
    """A box as a path."""
    return f"{_point(box)} rectangle +{_point(box[2:])}"


def _colour(name: str) -> str:
    return f"hv-{'ink' if name == 'result' else name}"


def _node(mark: Text | Maths) -> str:
    if isinstance(mark, Maths):
        source = latex.maths(mark.formula)  # Braces keep the space before an operator that ends a line.
        options, body = ["hv-ink", _ANCHORS["left"]], f"${source}{'{}' * source.endswith(('+', '-'))}$"
    else:
        options = [
            _colour(mark.colour),
            _ANCHORS[mark.align],
            "hv bold" * mark.bold,
            "rotate=90" * mark.upright,
        ]
        body = latex.in_forms(latex.text(mark.text), mark.language)
        if mark.italic:
            body = f"${latex.maths(var(mark.text))}$" if len(mark.text) == 1 else rf"\textsl{{{body}}}"
    listed = ", ".join(filter(None, [f"hv size={_number(mark.size)}", *options]))
    return rf"\node[{listed}] at {_point((mark.x, mark.y))} {{{body}}};"


def _statement(style: Style, path: str, clip: Box | None, *more: str) -> str:
    fill, edge, weight, dash, opacity = style
    options = [f"fill={_colour(fill)}" if edge else _colour(fill)] if fill else []
    if edge:
        options += [f"draw={_colour(edge)}" if fill else _colour(edge), f"line width={weight:.3g}pt"]
        options += [f"hv {dash}"] * (dash != "solid")
    options += [f"opacity={opacity:.2f}"] * bool(opacity != 1)
    line = rf"\{'draw' if edge else 'fill' if fill else 'path'}[{', '.join([*options, *more])}] {path};"
    return line if clip is None else rf"\begin{{scope}}\clip {rectangle(clip)}; {line}\end{{scope}}"


def _outlines(path: shapes.Path) -> list[shapes.Path]:
    starts = np.flatnonzero(path.codes[1:] == shapes.MOVE) + 1
    return list(map(shapes.Path, np.split(path.vertices, starts), np.split(path.codes, starts)))


def _arrows(shafts: Shape, heads: Shape) -> list[str]:
    """Lines and the triangles at their ends as arrows, or nothing if that is not what they are."""
    if shafts.style.fill or heads.style != Style(shafts.style.edge, opacity=shafts.style.opacity):
        return []
    lines, outlines = [], _outlines(shafts.path)
    if len(heads.path.vertices) != 4 * len(outlines):
        return []
    for shaft, (tip, left, right, _) in zip(outlines, heads.path.vertices.reshape(-1, 4, 2), strict=True):
        along = tip - (left + right) / 2
        if np.abs(tip - 0.9 * along - shaft.vertices[-1]).max() > 0.01:
            return []
        path = _traced(shapes.Path(np.vstack([shaft.vertices[:-1], tip]), shaft.codes))
        lines.append(_statement(shafts.style, path, shafts.clip, f"hv arrow={_number(np.hypot(*along))}"))
    return lines


def _shape(shape: Shape) -> Iterator[str]:
    path, style, clip = shape
    if np.array_equal(path.codes, _ROUNDED.codes):
        low, high = path.vertices.min(axis=0), path.vertices.max(axis=0)
        corners = f"rounded corners={_number(path.vertices[0, 0] - low[0])}pt"
        yield _statement(style, rectangle((*low, *(high - low))), clip, corners)
        return
    outlines = _outlines(path)
    # A filled polygon's outlines stay together, since one may be a hole in another.
    whole = style.fill and any(len(each.codes) > 5 and shapes.LINE in each.codes for each in outlines)
    most = len(outlines) if whole else _OUTLINES_AT_ONCE
    traced = list(dict.fromkeys(map(_traced, outlines)))
    for start in range(0, len(traced), most):
        yield _statement(style, "\n  ".join(traced[start : start + most]), clip)


def _traced(outline: shapes.Path) -> str:
    """One outline as a path."""
    vertices, codes = outline
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    centre, radius = (low + high) / 2, (high - low)[0] / 2
    if len(codes) == len(_CIRCLE.codes) and np.allclose(vertices, centre + radius * _CIRCLE.vertices):
        return f"{_point(centre)} circle[radius={_number(radius)}pt]"
    box = low[0], low[1], high[0] - low[0], high[1] - low[1]
    if len(codes) == 5 and np.allclose(vertices, shapes.rounded(*box, 0).vertices):
        return rectangle(box)
    if len(codes) > 100 and (codes[1:-1] == shapes.LINE).all():
        kept = _needed(vertices)
        vertices, codes = vertices[kept], codes[kept]
    # Rounding the whole outline at once is many times quicker than `_point`.
    points = [f"({x:g},{y:g})" for x, y in (vertices.clip(-_FAR, _FAR).round(1) + 0).tolist()]
    parts, place, kinds = [points[0]], 1, codes.tolist()
    while place < len(codes):
        code = kinds[place]
        if code in (shapes.QUADRATIC, shapes.CUBIC):
            start, *controls, end = vertices[place - 1 : place + code - 1]
            if code == shapes.QUADRATIC:
                controls = [(start + 2 * controls[0]) / 3, (end + 2 * controls[0]) / 3]
            parts.append(f".. controls {' and '.join(map(_point, controls))} .. {_point(end)}")
            place += code - 1
        else:
            parts.append("-- cycle" if code == shapes.CLOSE else f"-- {points[place]}")
            place += 1
    return "\n  ".join(" ".join(parts[start : start + 6]) for start in range(0, len(parts), 6))


def _needed(vertices: np.ndarray) -> np.ndarray:
    """The points that show of a long line: in each pixel across, the first, last, highest and lowest."""
    begins = np.r_[True, np.diff(np.floor(vertices[:, 0])) != 0]
    starts, pixels, heights = np.flatnonzero(begins), begins.cumsum(), vertices[:, 1]
    extremes = [np.lexsort((each, pixels))[starts] for each in (heights, -heights)]
    return np.unique(np.r_[starts, starts[1:] - 1, *extremes, len(vertices) - 2, len(vertices) - 1])


def _image(image: Image) -> Iterator[str]:
    """A heat map as boxes. Neighbours of one shade in a row are one box."""
    x, y, width, height = image.box
    names = {tuple(bytes.fromhex(paint(name)[1:])): name for name in reversed(COLOURS)}
    shades = binned(image.pixels[..., 3].T / 255, max(1, int(width / _LEAST_CELL))).T
    shades = binned(shades, max(1, int(height / 2)))
    wide, tall = width / shades.shape[1], height / len(shades)
    boxes: dict[Style, list[str]] = {}
    for row, levels in enumerate(np.round(shades * _SHADES).tolist()):
        colour, left = names[tuple(image.pixels[row * len(image.pixels) // len(shades), 0, :3])], 0
        top, bottom = round(y + row * tall, 1), round(y + (row + 1) * tall, 1)
        for level, run in groupby(levels):
            right = left + len(list(run))
            if level:
                box = f"{_point((x + left * wide, top))} rectangle {_point((x + right * wide, bottom))}"
                boxes.setdefault(Style(colour, opacity=level / _SHADES), []).append(box)
            left = right
    for style, paths in boxes.items():
        for start in range(0, len(paths), _OUTLINES_AT_ONCE):
            yield _statement(style, "\n  ".join(paths[start : start + _OUTLINES_AT_ONCE]), None)
