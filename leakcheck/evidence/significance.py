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
    exactly = math.exp(_log_ways(trials, count) + count * math.log(chance) + (trials - count) * math.log1p(-chance))
    return min(exactly / (1 - (trials - count) * chance / ((count + 1) * (1 - chance))), 1.0)


def hypergeometric_tail(count: float, draws: float, marked: float, population: float) -> float:
    """A close upper bound on the chance of drawing `count` or more marked items, without replacement."""
    if count * population <= draws * marked:
        return 1.0
    unmarked, others = population - marked, draws - count
    exactly = math.exp(_log_ways(marked, count) + _log_ways(unmarked, others) - _log_ways(population, draws))
    next_ratio = (marked - count) * others / ((count + 1) * (unmarked - others + 1))
    return min(exactly / (1 - next_ratio), 1.0)


def variance_ratio_tail(ratio: float, upper_freedom: float, lower_freedom: float) -> float:
    """Of the F distribution, by Paulson's cube root."""
    upper, lower, root = 2 / (9 * upper_freedom), 2 / (9 * lower_freedom), max(ratio, 0) ** (1 / 3)
    z = ((1 - lower) * root - (1 - upper)) / math.sqrt(upper + lower * root**2)
    return math.erfc(z / math.sqrt(2)) / 2


def _log_ways(items: float, chosen: float) -> float:
    return math.lgamma(items + 1) - math.lgamma(chosen + 1) - math.lgamma(items - chosen + 1)
