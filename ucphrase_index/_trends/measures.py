"""Trend statistics. A phrase is in `a` of `n` recent documents and `b` of `m` earlier ones."""

import math
from collections.abc import Sequence

# The z-score of a 99% confidence interval. At 95%, one-off events crowd out lasting subjects.
_Z_SCORE = 2.58
_BURST_RATE = 2.0  # Kleinberg's s: a burst multiplies the phrase's usual share by this factor.
_BURST_COST = 1.0  # Kleinberg's gamma: the higher it is, the harder it is to start a burst.


def adjusted_total(a: int, n: int, b: int, m: int, length_ratio: float) -> float:
    """Returns `m`, scaled to bring the two shares as close as the change in text length allows.

    A text `k` times as long has `k` times as many chances to use a phrase in passing, but is no
    likelier to be about it. So length can explain a change away, and never makes one. The total is
    scaled, and not `b`, because a scaled count would seem more certain than it is.
    """
    share = 1 - max(0, 1 - b / m) ** length_ratio
    low, high = sorted((m, max(1, b / share if b else m / length_ratio)))
    return float(min(max(b * n / a, low), high) if a else high)


def p_value(a: int, n: int, b: int, m: float) -> float:
    """Returns the one-sided p-value of a G-test on the 2x2 table.

    Yates's correction keeps a phrase with a few documents from looking significant.
    """
    share = (a + b) / (n + m)
    excess = max(0.0, abs(a - share * n) - 0.5) * (1 if a > share * n else -1)
    cells = (
        (share * n, excess),
        (share * m, -excess),
        (n - share * n, -excess),
        (m - share * m, excess),
    )
    g2 = 2 * sum((e + d) * math.log((e + d) / e) for e, d in cells if e > 0 and e + d > 0)
    return 0.5 * math.erfc(math.sqrt(max(0.0, g2) / 2))


def q_values(p_values: Sequence[float], tests: int) -> list[float]:
    """Returns Benjamini-Hochberg q-values for `tests` tests. An unlisted test counts as p = 1."""
    order = sorted(range(len(p_values)), key=p_values.__getitem__)
    found, running_min = [1.0] * len(order), 1.0
    for rank in range(len(order), 0, -1):
        running_min = found[order[rank - 1]] = min(
            running_min, p_values[order[rank - 1]] * tests / rank
        )
    return found


def ratio(a: int, n: int, b: int, m: float) -> float:
    """Returns the recent share divided by the earlier share. A count of 0 is smoothed to 0.5."""
    return (max(a, 0.5) / n) / (max(b, 0.5) / m)


def rounded_ratio(a: int, n: int, b: int, m: int) -> float:
    return float(f"{ratio(a, n, b, m):.3g}")


def strength(a: int, n: int, b: int, m: float) -> float:
    """Returns the lower bound of the 99% confidence interval of the absolute log2 ratio."""
    error = math.sqrt(1 / max(a, 0.5) - 1 / n + 1 / max(b, 0.5) - 1 / m)
    return (abs(math.log(ratio(a, n, b, m))) - _Z_SCORE * error) / math.log(2)


def last_burst(counts: Sequence[int], totals: Sequence[int]) -> tuple[int, int] | None:
    """Returns the positions of the first and last period of the latest burst, if there is one.

    Bursts are found by Viterbi decoding of Kleinberg's two-state model.
    """
    usual = sum(counts) / max(1, sum(totals))
    if not 0 < usual < 1:
        return None
    rates = usual, min(_BURST_RATE * usual, (1 + usual) / 2)
    entry_cost = _BURST_COST * math.log(len(counts))
    costs, backpointers = (0.0, math.inf), []
    for count, total in zip(counts, totals, strict=True):
        calm, burst = (
            min((costs[0], 0), (costs[1], 1)),
            min((costs[0] + entry_cost, 0), (costs[1], 1)),
        )
        fit = [-count * math.log(p) - (total - count) * math.log1p(-p) for p in rates]
        costs = calm[0] + fit[0], burst[0] + fit[1]
        backpointers.append((calm[1], burst[1]))
    state, periods = int(costs[1] < costs[0]), []
    for period in reversed(range(len(counts))):
        if state:
            periods.append(period)
        elif periods:
            break
        state = backpointers[period][state]
    return (periods[-1], periods[0]) if periods else None
