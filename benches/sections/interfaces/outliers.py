"""One way to make a slow case stand out."""

STANDS_OUT = 1.5
NOTE = f"Bold is more than {STANDS_OUT} times what the amount of work explains."


def times(figure: float, baseline: float, work: float = 1) -> str:
    """`work` is how many times the baseline's work this case has."""
    ratio = figure / baseline
    return f"**{ratio:.2f}**" if ratio > STANDS_OUT * max(work, 1) else f"{ratio:.2f}"
