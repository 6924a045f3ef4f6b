"""How far a run has come."""

from loccit._work.order import Order


class Progress:
    """Counts the orders of the current round. A subclass shows them."""

    def __init__(self) -> None:
        self.stages = ""
        self.done = self.total = 0

    def begin(self, orders: list[Order]) -> None:
        self.stages = ", ".join(dict.fromkeys(order.stage for order in orders))
        self.done, self.total = 0, len(orders)

    def step(self) -> None:
        self.done += 1
        self.show()

    def show(self) -> None:
        """Called after each step, and several times a second while waiting."""

    def warn(self, message: str) -> None:
        """Something that the user should know at once."""

    def end(self) -> None:
        """The round is over, or was interrupted."""
