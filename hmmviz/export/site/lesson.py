"""One notebook as the body of a page."""

import base64
import mimetypes
import re
from html import escape, unescape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from nbformat import NotebookNode

from hmmviz.export.notebooks import WIDGET_VIEW
from hmmviz.export.site import markup

_NEEDS_KERNEL = '<p class="note">This control needs a running notebook.</p>'


class Lesson:
    """`problems` lists what could not be shown as the notebook meant it."""

    def __init__(self, path: Path, notebook: NotebookNode, missing: list[str]) -> None:
        self.path, self.page, self.missing = path, f"{path.stem}.html", missing
        self.problems: list[str] = []
        self.sections: list[tuple[str, str]] = []
        self.title = self.summary = self.words = ""
        self._anchors: set[str] = set()
        self.body = "\n".join(map(self._cell, notebook.cells))
        self.title = self.title or path.stem

    def _cell(self, cell: NotebookNode) -> str:
        self.words += cell.source
        if cell.cell_type == "markdown":
            return f'<div class="prose">{self._prose(cell)}</div>'
        if cell.cell_type != "code" or not cell.source.strip():
            return ""
        source = markup.code(cell.source)
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            source = f"<details><summary>Code</summary>{source}</details>"
        outputs = "".join(
            f'<div class="output">{html}</div>' for html in map(self._output, cell.outputs) if html
        )
        return f'<div class="input">{source}</div>{outputs}'

    def _prose(self, cell: NotebookNode) -> str:
        html = markup.markdown(cell.source, self.problems.append)
        html = re.sub(r"<h([1-6])>(.*?)</h\1>", self._heading, html)
        html = re.sub(r'(<a [^>]*?href=")([^"]*)', lambda m: m[1] + self._link(m[2]), html)
        html = re.sub(r'(<img [^>]*?src=")([^"]*)', lambda m: m[1] + self._picture(m[2], cell), html)
        if not self.summary and (paragraph := re.search(r"<p>(.*?)</p>", html, re.DOTALL)):
            self.summary = re.sub(r"</?a\b[^>]*>", "", paragraph[1])
        return html

    def _heading(self, match: re.Match[str]) -> str:
        """Give a heading the anchor that it has in Jupyter, so that links to it work in both."""
        level, text = match[1], unescape(re.sub(r"<[^>]*>", "", match[2]))
        anchor = text.replace(" ", "-")
        while anchor in self._anchors:
            anchor += "-"
        self._anchors.add(anchor)
        if level == "1":
            self.title = self.title or text
        elif level == "2":
            self.sections.append((anchor, text))
        return f'<h{level} id="{escape(anchor)}">{match[2]}</h{level}>'

    def _link(self, address: str) -> str:
        parts = urlsplit(address)
        if parts.scheme or parts.netloc or not parts.path:
            return address
        target = self.path.parent / unquote(parts.path)
        if target.suffix == ".ipynb" and target.parent == self.path.parent and target.is_file():
            return parts._replace(path=quote(f"{target.stem}.html")).geturl()
        self.problems.append(f"the link to {address} leads to no page of the site")
        return address

    def _picture(self, address: str, cell: NotebookNode) -> str:
        """A picture attached to the cell, or in the lessons' folder, as a data address."""
        name = unquote(unescape(address))
        for kind, data in cell.get("attachments", {}).get(name.removeprefix("attachment:"), {}).items():
            return escape(f"data:{kind};base64,{data}")
        if address.startswith("data:"):
            return address
        file, kind = (self.path.parent / name).resolve(), mimetypes.guess_type(name)[0] or ""
        if kind.startswith("image/") and file.is_relative_to(self.path.parent.resolve()) and file.is_file():
            return f"data:{kind};base64,{base64.b64encode(file.read_bytes()).decode()}"
        self.problems.append(
            f"the picture {address} is not in the lessons' folder, so the page lacks it offline"
        )
        return address

    def _output(self, output: NotebookNode) -> str:
        if output.output_type == "stream":
            return self._text(output.text) if output.name == "stdout" else ""
        if output.output_type == "error":
            return self._text(f"{output.ename}: {output.evalue}")
        data: dict[str, Any] = output.data
        if "text/html" in data:
            self.words += re.sub(r"<script>.*?</script>", "", data["text/html"], flags=re.DOTALL)
            return data["text/html"]
        for kind in ("image/svg+xml", "image/png", "image/jpeg", "image/gif"):
            if kind in data:
                encoded = base64.b64encode(data[kind].encode()).decode() if "svg" in kind else data[kind]
                description = escape(data.get("text/plain", ""))
                return f'<img src="data:{kind};base64,{escape(encoded.strip())}" alt="{description}">'
        if source := data.get("text/markdown") or data.get("text/latex"):
            self.words += source
            return f'<div class="prose">{markup.markdown(source, self.problems.append)}</div>'
        return _NEEDS_KERNEL if WIDGET_VIEW in data else self._text(data.get("text/plain", ""))

    def _text(self, text: str) -> str:
        self.words += text
        plain = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", text).rstrip()  # without a terminal's colour codes
        return plain and f'<pre class="printed">{escape(plain)}</pre>'
