"""Results as people read them."""

from coenocount.counting.intervals import Estimate


def rounded(value: float) -> str:
    """Three significant figures, more than any count supports: 8,660,000."""
    return f"{float(f'{value:.3g}'):,.15g}"


def concentration(per_ml: Estimate, unit: str) -> str:
    """Finding none shows only that there are fewer than the upper limit."""
    amount = rounded(per_ml.value) if per_ml.value else f"below {rounded(per_ml.high)}"
    return f"{amount} {unit}/mL"


def limits(per_ml: Estimate) -> str:
    return f"{rounded(per_ml.low)} to {rounded(per_ml.high)}"


def found(cells: int, coenobia: int) -> str:
    if 1 < cells == coenobia:
        return f"{cells} single cells"
    return f"{cells} cells in {coenobia} coenobia"


def role_name(role: str) -> str:
    """For the role of a loading in its sample."""
    return "same slide, not pooled" if role == "repeat" else role


def class_name(key: str) -> str:
    """For a key of `by_class`."""
    names = {"1": "1 cell", "other": "other sizes", "unresolved": "in clumps"}
    return names.get(key, f"{key} cells")
