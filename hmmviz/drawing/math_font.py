"""A font with no letters, which tells a browser where the scripts and fraction bars of MathML go.

Browsers read those distances from the MATH table of a formula's first font. Text fonts have none, or one of
zeros, and each browser then guesses differently. With this font first, the letters still come from the next.
"""

import base64
import io

from fontTools.fontBuilder import FontBuilder
from fontTools.otlLib.builder import buildMathTable
from fontTools.ttLib.tables._g_l_y_f import Glyph

_FAMILY = "hmmviz math"
# OpenType's constants, in thousandths of an em. Those left out are 0.
_CONSTANTS = {
    "ScriptPercentScaleDown": 72,
    "ScriptScriptPercentScaleDown": 56,
    "AxisHeight": 310,
    "SubscriptShiftDown": 220,
    "SuperscriptShiftUp": 400,
    "SuperscriptShiftUpCramped": 400,
    "SubSuperscriptGapMin": 100,
    "SpaceAfterScript": 60,
    # These limits are out of reach, so that no letter's height or tail moves its script.
    "SubscriptTopMax": 1000,
    "SubscriptBaselineDropMin": -1000,
    "SuperscriptBaselineDropMax": 1000,
    "FractionRuleThickness": 60,
    "FractionNumeratorGapMin": 120,
    "FractionNumDisplayStyleGapMin": 180,
    "FractionDenominatorGapMin": 120,
    "FractionDenomDisplayStyleGapMin": 180,
}


def font_face() -> str:
    """A CSS rule that embeds the font. It has a space, as a formula's first font must."""
    builder = FontBuilder(unitsPerEm=1000)
    builder.setupGlyphOrder([".notdef", "space"])
    builder.setupCharacterMap({ord(" "): "space"})
    builder.setupGlyf({".notdef": Glyph(), "space": Glyph()})
    builder.setupHorizontalMetrics({".notdef": (500, 0), "space": (320, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": _FAMILY, "styleName": "Regular"})
    builder.setupOS2(sTypoAscender=800, sTypoDescender=-200, usWinAscent=800, usWinDescent=200, sxHeight=550)
    builder.setupPost()
    # Chromium and Firefox drop a MATH table that lacks any of its three parts, so the other two get an entry.
    buildMathTable(
        builder.font, _CONSTANTS, italicsCorrections={"space": 0}, vertGlyphVariants={"space": [("space", 0)]}
    )
    builder.updateHead(created=0, modified=0)  # the same bytes every time
    builder.font.recalcTimestamp = False
    file = io.BytesIO()
    builder.save(file)
    data = base64.b64encode(file.getvalue()).decode()
    return f"@font-face{{font-family:'{_FAMILY}';src:url(data:font/ttf;base64,{data})}}"
