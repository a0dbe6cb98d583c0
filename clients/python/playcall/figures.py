"""Numbers as people read them, on a page or in a sentence."""

import numpy as np

_SMALLEST, _LARGEST = 1e-4, 1e12


def figure(value: float, digits: int = 4, *, signed: bool = False) -> str:
    """That many significant digits, but every digit before the point: 12,040 and not 1.204e+04."""
    sign, value = "+" * signed, float(value) + 0.0
    if not (value == 0 or _SMALLEST <= abs(value) < _LARGEST):
        return f"{value:{sign}.{digits}g}"
    rounded = np.format_float_positional(value, digits, unique=False, fractional=False, trim="-")
    return f"{value:{sign},.0f}" if abs(float(rounded)) >= 10 ** (digits - 1) else f"{float(rounded):{sign},.12g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
