"""Tail probabilities, without the second that importing scipy.stats takes."""

import math


def normal_tails(z: float) -> float:
    """The chance of a standard normal value this far from zero, either way."""
    return math.erfc(abs(z) / math.sqrt(2))


def chi_square_tail(statistic: float, freedom: float) -> float:
    """By Wilson and Hilferty's cube root."""
    spread = 2 / (9 * freedom)
    z = ((max(statistic, 0) / freedom) ** (1 / 3) - 1 + spread) / math.sqrt(spread)
    return math.erfc(z / math.sqrt(2)) / 2


def poisson_tail(count: float, mean: float) -> float:
    """A close upper bound on the chance of `count` or more."""
    if count <= mean:
        return 1.0
    if mean <= 0:
        return 0.0
    exactly = math.exp(count * math.log(mean) - mean - math.lgamma(count + 1))
    return min(exactly / (1 - mean / (count + 1)), 1.0)


def binomial_tail(count: float, trials: float, chance: float) -> float:
    """A close upper bound on the chance of `count` or more."""
    if count <= trials * chance or chance >= 1:
        return 1.0
    if chance <= 0:
        return 0.0
    ways = math.lgamma(trials + 1) - math.lgamma(count + 1) - math.lgamma(trials - count + 1)
    exactly = math.exp(ways + count * math.log(chance) + (trials - count) * math.log1p(-chance))
    return min(exactly / (1 - (trials - count) * chance / ((count + 1) * (1 - chance))), 1.0)


def variance_ratio_tail(ratio: float, upper_freedom: float, lower_freedom: float) -> float:
    """Of the F distribution, by Paulson's cube root."""
    upper, lower, root = 2 / (9 * upper_freedom), 2 / (9 * lower_freedom), max(ratio, 0) ** (1 / 3)
    z = ((1 - lower) * root - (1 - upper)) / math.sqrt(upper + lower * root**2)
    return math.erfc(z / math.sqrt(2)) / 2
