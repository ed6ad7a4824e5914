"""The statistics. A phrase is in `a` of `n` recent documents and `b` of `m` earlier ones."""

import math
from collections.abc import Sequence

_Z = 2.58  # At 95%, the names of one-off events crowd out lasting subjects.
_BURST_RATE, _BURST_COST = 2.0, 1.0  # Kleinberg's s and gamma.


def p_value(a: int, n: int, b: int, m: int) -> float:
    """One-sided, from G2 over all four cells. Yates's correction keeps rare phrases honest."""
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
    """Benjamini and Hochberg's. The tests that are not listed are taken to have found nothing."""
    order = sorted(range(len(p_values)), key=p_values.__getitem__)
    found, least = [1.0] * len(order), 1.0
    for rank in range(len(order), 0, -1):
        least = found[order[rank - 1]] = min(least, p_values[order[rank - 1]] * tests / rank)
    return found


def ratio(a: int, n: int, b: int, m: int) -> float:
    """Of the shares, with half a document standing in for none."""
    return (max(a, 0.5) / n) / (max(b, 0.5) / m)


def strength(a: int, n: int, b: int, m: int) -> float:
    """The end of the log2 ratio's 99% interval that is nearer to no change, as a size."""
    error = math.sqrt(1 / max(a, 0.5) - 1 / n + 1 / max(b, 0.5) - 1 / m)
    return (abs(math.log(ratio(a, n, b, m))) - _Z * error) / math.log(2)


def last_burst(counts: Sequence[int], totals: Sequence[int]) -> tuple[int, int] | None:
    """The first and last period of the latest burst, by Kleinberg's two states and Viterbi."""
    usual = sum(counts) / max(1, sum(totals))
    if not 0 < usual < 1:
        return None
    rates = usual, min(_BURST_RATE * usual, (1 + usual) / 2)
    entry = _BURST_COST * math.log(len(counts))
    costs, origins = (0.0, math.inf), []
    for count, total in zip(counts, totals, strict=True):
        calm, burst = min((costs[0], 0), (costs[1], 1)), min((costs[0] + entry, 0), (costs[1], 1))
        fit = [-count * math.log(p) - (total - count) * math.log1p(-p) for p in rates]
        costs = calm[0] + fit[0], burst[0] + fit[1]
        origins.append((calm[1], burst[1]))
    state, periods = int(costs[1] < costs[0]), []
    for period in reversed(range(len(counts))):
        if state:
            periods.append(period)
        elif periods:
            break
        state = origins[period][state]
    return (periods[-1], periods[0]) if periods else None
