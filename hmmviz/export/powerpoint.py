"""Steps as a PowerPoint deck: a slide for each, with a real title, and its explanation in the notes."""

import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import tee

from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.shapes.autoshape import Shape
from pptx.text.text import TextFrame
from pptx.util import Emu, Inches, Pt

from hmmviz.drawing import fonts
from hmmviz.drawing.slide import PICTURE_TOP
from hmmviz.drawing.theme import MARGIN, PAGE, paint
from hmmviz.drawing.view import View
from hmmviz.export.pictures import cropped_pngs
from hmmviz.export.untitled import untitled

_WIDTH, _HEIGHT = Emu(12_192_000), Inches(7.5)  # PowerPoint's 16:9
_PIXEL = _WIDTH / PAGE[0]
_TITLE_ONLY = 5  # the layout's place in python-pptx's template
_COUNTER_WIDTH = 240
_TITLE_WIDTH = PAGE[0] - 2 * MARGIN - _COUNTER_WIDTH
_LOCALES = {"en": "en-GB", "zh": "zh-CN", "ja": "ja-JP"}
_NOT_XML = re.compile("[\x00-\x09\x0b-\x1f\ufffe\uffff]")


def deck(view: View, steps: Sequence[int], bare: bool) -> bytes:
    """The content of a .pptx file."""
    presentation = Presentation()
    # The template is 4:3, so it is stretched for the slides that the user adds.
    for page in (presentation.slide_master, *presentation.slide_layouts):
        for shape in page.placeholders:
            if shape.element.spPr.xfrm is not None:
                shape.left, shape.width = shape.left * 4 // 3, shape.width * 4 // 3
    presentation.slide_width, presentation.slide_height = _WIDTH, _HEIGHT
    del presentation.element.sldSz.attrib["type"]
    layout, title = presentation.slide_layouts[_TITLE_ONLY], _NOT_XML.sub(" ", view.heading)
    heading = layout.placeholders[0]
    heading.left, heading.top, heading.width, heading.height = _emus(
        MARGIN, 6, _TITLE_WIDTH, PICTURE_TOP - 16
    )
    title_size = fonts.fit(title, _TITLE_WIDTH - 20, PICTURE_TOP - 16, 26, True)[1]
    parts, again = tee(untitled(view, step, bare) for step in steps)
    for step, png, (_, box) in zip(steps, cropped_pngs(parts), again, strict=True):
        slide = presentation.slides.add_slide(layout)
        _write(slide.shapes.title, title, title_size, view, is_title=True)
        counter = slide.shapes.add_textbox(*_emus(MARGIN + _TITLE_WIDTH, 6, _COUNTER_WIDTH, PICTURE_TOP - 16))
        _write(counter, view.counter(step), 15, view, is_title=False)

        height = box[3] * PAGE[0] / box[2]  # The picture is as wide as the slide.
        top = (PAGE[1] - height + PICTURE_TOP * bare) / 2 if bare else box[1]
        picture = slide.shapes.add_picture(io.BytesIO(png), *_emus(0, top, PAGE[0], height))
        explanation = view.explain(step)
        picture.element.nvPicPr.cNvPr.set("descr", _NOT_XML.sub(" ", explanation.sentence) or title)
        slide.notes_slide.notes_text_frame.text = _NOT_XML.sub(" ", str(explanation))
        _mark_language(slide.notes_slide.notes_text_frame, view)
    about = presentation.core_properties
    about.title, about.language, about.last_modified_by, about.comments = title[:255], view.language, "", ""
    about.created = about.modified = datetime.now(UTC)
    presentation.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _emus(*pixels: float) -> list[Emu]:
    return [Emu(round(each * _PIXEL)) for each in pixels]


def _write(shape: Shape, text: str, size: float, view: View, is_title: bool) -> None:
    frame = shape.text_frame
    frame.vertical_anchor, frame.word_wrap = MSO_ANCHOR.MIDDLE, True
    paragraph = frame.paragraphs[0]
    paragraph.alignment = PP_ALIGN.LEFT if is_title else PP_ALIGN.RIGHT
    run = paragraph.add_run()
    run.text, run.font.bold = text, is_title
    run.font.size = Pt(max(1, round(size * _PIXEL / Pt(1))))
    run.font.color.rgb = RGBColor.from_string(paint("ink" if is_title else "muted")[1:])
    _mark_language(frame, view)


def _mark_language(frame: TextFrame, view: View) -> None:
    """PowerPoint picks the font of CJK text, and so its letterforms, by the language of each run."""
    for run in (run for paragraph in frame.paragraphs for run in paragraph.runs):
        language = view.forms.of(run.text) if fonts.scarce(run.text) else view.language
        run.font._rPr.set("lang", _LOCALES.get(language, language))
