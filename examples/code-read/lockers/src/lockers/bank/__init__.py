"""One wall of lockers: leaving a parcel and collecting it."""

from lockers.tariff import size_for, storage_fee


class Bank:
    def __init__(self, sizes):
        self.sizes = dict(enumerate(sizes, 1))
        self.arrivals = {}

    def leave(self, longest_cm, grams, hour):
        needed = size_for(longest_cm, grams)
        for door, size in self.sizes.items():
            if size == needed and door not in self.arrivals:
                self.arrivals[door] = hour
                return door
        raise LookupError(f"no free {needed} locker")

    def collect(self, door, hour):
        # The fee comes first, so a parcel that is overdue stays in its locker.
        fee = storage_fee(self.sizes[door], hour - self.arrivals[door])
        del self.arrivals[door]
        return fee
