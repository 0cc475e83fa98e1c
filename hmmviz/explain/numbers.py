"""Numbers as people read and type them."""

import math
import re
import unicodedata

from hmmviz.explain.voice import Complaint

DIGITS = 4
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_FACTOR = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)(%?)")


def number(value: float, digits: int = DIGITS) -> str:
    """Write a number to `digits` significant digits, or to one more where that is exact."""
    if value == 0:
        return "0"
    sign = "−" if value < 0 else ""
    if not math.isfinite(value):
        return "?" if math.isnan(value) else sign + "∞"
    size = abs(value)
    if not 1e-4 <= size < 1e7:
        return sign + _scientific(math.log10(size), digits)
    if digits >= DIGITS and math.isclose(float(f"{size:.{digits + 1}g}"), size, rel_tol=1e-11):
        digits += 1
    return sign + _decimals(size, max(0, digits - 1 - math.floor(math.log10(size))))


def from_log(log_value: float, digits: int = DIGITS) -> str:
    """Write exp(log_value), also where it is too small or too large for a float."""
    if abs(log_value) < 700 or not math.isfinite(log_value):
        return number(math.exp(log_value), digits)
    return _scientific(log_value / math.log(10), digits)


def logarithm(value: float, places: int = 3) -> str:
    """Write a logarithm to fixed places, since its differences matter more than its size."""
    if not math.isfinite(value):
        return number(value)
    return _decimals(round(value, places) + 0.0, places).replace("-", "−")


def amount(count: int) -> str:
    """Write a count of any size, such as the number of paths."""
    return f"{count:,}" if count < 10**9 else _scientific(math.log10(count), 3)


def _decimals(value: float, places: int) -> str:
    text = f"{value:.{places}f}"
    return text.rstrip("0").rstrip(".") if places else text


def _scientific(log10: float, digits: int) -> str:
    exponent = math.floor(log10)
    mantissa = round(10 ** (log10 - exponent), digits - 1)
    if mantissa >= 10:
        mantissa, exponent = 1, exponent + 1
    return f"{_decimals(mantissa, digits - 1)}×10{str(exponent).translate(_RAISED)}"


def read_number(text: str) -> float:
    """Read `0.0552`, `0,0552`, `5.52e-2`, `5.52×10⁻²`, `70%`, `1/3`, `0.6*0.1` or a sum of such products."""
    typed = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text)
    typed = unicodedata.normalize("NFKC", typed).strip().lower().replace(",", ".").replace("−", "-")
    typed = re.sub(r"\s*[*×x·]\s*10\s*(?:\^|\*\*)\s*", "e", typed)
    total = 0.0
    for term in re.split(r"(?<=[^e])\+", typed):
        product = 1.0
        parts = re.split(r"([*×x·/÷])", term)
        for operator, part in zip(["*", *parts[1::2]], parts[::2], strict=True):
            match = _FACTOR.fullmatch(part.strip())
            if not match:
                raise Complaint("error.not_a_number", text=text)
            factor = float(match[1]) / (100 if match[2] else 1)
            if operator in "/÷" and factor == 0:
                raise Complaint("error.not_finite", text=text)
            product = product / factor if operator in "/÷" else product * factor
        total += product
    if not math.isfinite(total):
        raise Complaint("error.not_finite", text=text)
    return total
