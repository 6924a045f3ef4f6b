"""Sizes and prices for parcels left in a locker. Amounts are in cents."""


def size_for(longest_cm, grams):
    if grams > 12_000:
        raise ValueError("too heavy for any locker")
    if longest_cm > 62:
        raise ValueError("too long for any locker")
    if longest_cm > 38:
        return "large"
    if grams > 2_500:
        return "medium"
    return "small"


def storage_fee(size, hours):
    if hours < 0:
        raise ValueError("collected before it arrived")
    if hours <= 36:
        return 0
    if hours > 240:
        raise LookupError("returned to the sender")
    if size == "large":
        return 7 * (hours - 36)
    return 4 * (hours - 36)


def refund(paid, door_jammed):
    if door_jammed:
        return paid + 150
    if paid < 50:
        return 0
    return paid // 2
