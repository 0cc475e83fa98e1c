"""The quick writers of PDF pages and of pixels, beside what matplotlib makes of the same canvas."""

import io
import subprocess
import threading

import numpy as np
import pytest
from pictures import figure_of
from PIL import Image
from reportlab import rl_config

import hmmviz as hv
from hmmviz.drawing.canvas import Canvas
from hmmviz.drawing.layouts import LAPTOP, PHONE
from hmmviz.drawing.slide import record
from hmmviz.drawing.svg import svg_frame
from hmmviz.drawing.view import view_of
from hmmviz.export.pdf import Printer
from hmmviz.export.pictures import cropped_pngs, gif
from hmmviz.export.raster import images, paletted


def progress():
    return view_of(hv.baum_welch(*hv.examples.ice_cream(), max_iter=2))


def by_matplotlib(canvas):
    return Image.open(io.BytesIO(figure_of(canvas)._repr_png_())).convert("RGB")


def difference(one, other):
    return np.abs(np.asarray(one.convert("RGB"), int) - np.asarray(other.convert("RGB"), int))


def clipped(canvas):
    with canvas.clipped(20, 20, 60, 40):
        canvas.circle(80, 60, 50, fill="ink")


MARKS = {
    "heat": lambda canvas: canvas.heat((16, 16, 160, 64), [[1, 0.5], [0, 0.1]]),
    "clip": clipped,
    "opacity": lambda canvas: [canvas.box(x, 16, 64, 64, fill="ink", opacity=0.4) for x in (16, 48)],
    "upright": lambda canvas: canvas.text(60, 90, "Up", 40, align="left", upright=True),
    "kerning": lambda canvas: canvas.text(4, 50, "AVAVAVAVAVA", 24, align="left"),
    "right to left": lambda canvas: canvas.text(8, 50, "مرحبا $1$", 36, align="left"),
}


@pytest.mark.parametrize("name", MARKS)
def test_a_pdf_page_looks_as_matplotlib_draws_it(name):
    MARKS[name](canvas := Canvas(192, 96))
    pdf = Printer([canvas], 1).pdf("", [canvas])
    png = subprocess.check_output(["pdftoppm", "-r", "144", "-png", "-"], input=pdf, timeout=60)
    ours, theirs = Image.open(io.BytesIO(png)).reduce(16), by_matplotlib(canvas).reduce(16)
    assert np.ptp(theirs) > 80 and difference(ours, theirs).max() < 45


def test_reused_text_gives_the_same_pixels_and_a_palette_stays_close():
    view = progress()
    canvases = [record(view, step) for step in (1, 2, 3)]
    for canvas, image in zip(canvases, images(canvases), strict=True):
        exact = by_matplotlib(canvas)
        assert difference(image, exact).max() <= 1
        errors = difference(paletted(image.reduce(2)), exact.reduce(2))
        assert errors.max() < 24 and errors.mean() < 0.2 and not errors[0].any()


def test_a_reused_panel_is_the_one_that_a_new_view_draws():
    view = progress()
    for step in range(len(view)):
        for layout in (LAPTOP, PHONE):
            reused, new = (record(each, step, True, layout=layout) for each in (view, progress()))
            assert svg_frame(reused) == svg_frame(new) and reused.charts == new.charts


def test_pictures_are_the_same_where_no_thread_can_start(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    def pictures():
        parts = [(record(view, step), (0, 0, 200, 100)) for step in range(4)]
        return gif(view, range(4), False), list(cropped_pngs(parts))

    view = progress()
    with_threads = pictures()
    monkeypatch.setattr(threading.Thread, "start", refuse)
    assert pictures() == with_threads


@pytest.mark.parametrize("suffix", [".gif", ".pptx"])
@pytest.mark.parametrize("error", [KeyboardInterrupt, MemoryError])
def test_a_save_that_stops_midway_leaves_the_earlier_file_and_no_thread(tmp_path, monkeypatch, suffix, error):
    view, file = progress(), tmp_path / f"run{suffix}"
    draw, drawn = type(view).draw, []

    def failing(*arguments, **options):
        drawn.append(draw(*arguments, **options))
        if len(drawn) > 3:
            raise error

    file.write_bytes(b"earlier")
    monkeypatch.setattr(type(view), "draw", failing)
    with pytest.raises(error):
        hv.save(view, file)
    assert file.read_bytes() == b"earlier" and list(tmp_path.iterdir()) == [file]
    assert not any(thread.name.startswith("ThreadPoolExecutor") for thread in threading.enumerate())


def test_a_pdf_has_binary_streams_and_leaves_the_setting_of_reportlab_alone():
    before, pages = rl_config.useA85, [record(progress(), 0)]
    assert b"ASCII85" not in Printer(pages, scale=1).pdf("", pages) and rl_config.useA85 == before
