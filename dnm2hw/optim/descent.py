"""Back-propagation: plain gradient descent."""

from dnm2hw.errors import UserError
from dnm2hw.optim.search import Search

_RATE = 0.05
_EVALUATIONS_AN_EPOCH = 15  # so that the papers' budget of 15,000 buys their 1,000 epochs


def descend(search: Search) -> None:
    """Follow the gradient from one point."""
    if search.gradient is None:
        raise UserError("back-propagation needs a gradient, and this search has none")
    point = search.start()[0]
    while True:
        search.evaluate(point[None])
        search.charge(_EVALUATIONS_AN_EPOCH - 1)
        point = search.clip(point - _RATE * search.gradient(point))
