"""DBpedia gives films in seconds, and towns in square metres: amounts in the units that a reader expects."""

from decimal import Decimal

from fairseq_egd.text.numbers import plain

# A unit, the amount from which a larger one reads better, that unit, and its size.
_LARGER = {"square metres": (10**6, "square kilometres", 10**6), "metres": (10**4, "kilometres", 1000)}
MINUTE = 60
IN_MINUTES = 2 * MINUTE  # `90 seconds` reads well
MEASURED_DECIMALS = 2  # a value with more was converted, from feet or miles
ROUNDED, WHOLE = 10, 100  # from these, such a value keeps one decimal, and none


def in_handy_units(number: str, unit: str) -> str:
    value = Decimal(number)
    if unit in _LARGER:
        least, larger, size = _LARGER[unit]
        if value >= least:
            return in_handy_units(plain(value / size), larger)
    if unit == "seconds" and value >= IN_MINUTES and value == int(value):
        minutes, seconds = divmod(int(value), MINUTE)
        return (
            f"{minutes} minutes {seconds} second{'s' * (seconds > 1)}" if seconds else f"{minutes} (minutes)"
        )
    if value >= ROUNDED and len(plain(value).partition(".")[2]) > MEASURED_DECIMALS:
        return f"about {plain(round(value, 0 if value >= WHOLE else 1))} {unit}"
    if value >= 1 and len(plain(value).partition(".")[2]) > MEASURED_DECIMALS + 1:
        return f"about {plain(round(value, MEASURED_DECIMALS))} {unit}"
    return f"{number} ({unit})"
