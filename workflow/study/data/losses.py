"""How many listed events a study can do without."""

from collections import Counter

from dtc.data.dataset import listed
from dtc.data.mms.events import Event
from dtc.errors import InputError


def require_enough(events: list[Event], lost: list[Event], cause: str, advice: str = "") -> None:
    """At least half of each class must remain: fewer would no longer stand for the list."""
    wanted = Counter(event.label for event in events)
    if any(2 * n > wanted[label] for label, n in Counter(event.label for event in lost).items()):
        raise InputError(
            f"too few events remain: {len(lost)} of {len(events)} have {cause} ({listed(lost)}), "
            f"and half of each class are needed. {advice or 'Remove them from the event list'}"
        )
