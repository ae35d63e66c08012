"""Keeps a slow link busy with fresh pictures, and never lets them queue on it.

The page gives a receipt for each message, in order. A short message's receipt gives the round
trip, and the time that a long one takes beyond that gives the link's rate.
"""

import math
import sys
from collections import deque

_PICTURES_A_SECOND = 27  # Pictures shrink until the link can carry so many.
_LOAD = 0.9  # Of the rate; the rest drains a queue that a wrong estimate has built.
_LONGEST_QUEUE = 0.08
_SHORT_MESSAGE = 1000
_MEMORY = 0.85  # The weight that earlier messages keep in the rate.
_LEAST_PIECE = 8000
_SHRINK_STEPS = 4  # For each halving of a side.
_LEAST_SHRINK = 0.125
_BUSY_AFTER = 0.1


class FlowControl:
    """Times are seconds on one clock, and sizes are bytes."""

    has_heartbeat = True  # The page takes a silence for a stalled link.

    def __init__(self) -> None:
        self._unanswered: deque[tuple[float, int]] = deque()
        self._trips: deque[float] = deque(maxlen=128)
        self._last_receipt = self._free_at = 0.0
        # A faint belief in 10 Mbit/s, which the first picture outweighs.
        self._bytes, self._seconds = 1250.0, 0.001
        self._whole_size = 0.0  # What the last picture would have taken, had it not shrunk.
        self._shrink = 1.0

    @property
    def _rate(self) -> float:
        return _LOAD * self._bytes / self._seconds

    @property
    def _round_trip(self) -> float:
        return min(self._trips, default=0.0)

    @property
    def piece(self) -> int:
        """What the link carries in one picture's time."""
        return max(round(self._rate / _PICTURES_A_SECOND), _LEAST_PIECE)

    def sent(self, size: int, now: float, *, picture: bool = False) -> None:
        self._unanswered.append((now, size))
        self._free_at = max(self._free_at, now) + size / self._rate

    def received(self, now: float) -> None:
        """Take the oldest message's receipt. Raises IndexError if none is owed."""
        sent, size = self._unanswered.popleft()
        if size <= _SHORT_MESSAGE:
            self._trips.append(now - sent)
        else:
            began = max(sent + self._round_trip, self._last_receipt)
            self._bytes = self._bytes * _MEMORY + size
            self._seconds = self._seconds * _MEMORY + max(now - began, 1e-4)
        self._last_receipt = now
        self._free_at = min(self._free_at, now + sum(n for _, n in self._unanswered) / self._rate)

    def owed(self) -> int:
        """How many receipts are still to come."""
        return len(self._unanswered)

    def lateness(self, now: float) -> float:
        """For how long the oldest receipt has been owed. What arrives before it is that late."""
        return now - self._unanswered[0][0] if self._unanswered else 0

    def free_at(self, now: float) -> float:
        """When the link can take more: never, while a receipt is overdue."""
        if self._unanswered and now - self._unanswered[0][0] > self._round_trip + _LONGEST_QUEUE:
            return math.inf
        return self._free_at

    def shrink(self) -> float:
        """What to multiply the next picture's sides by."""
        fitting = math.sqrt(self.piece / self._whole_size) if self._whole_size else 1
        # It stays put while it can, as each change makes the picture shimmer.
        if not self._shrink * 0.97 <= fitting <= self._shrink * 1.3:
            steps = math.floor(math.log2(fitting) * _SHRINK_STEPS)
            self._shrink = min(max(2 ** (steps / _SHRINK_STEPS), _LEAST_SHRINK), 1)
        return self._shrink

    def drawn(self, size: int) -> None:
        """Note the size of a picture that was drawn at the last `shrink`."""
        self._whole_size = size / self._shrink**2


class NotebookFlow(FlowControl):
    """A running cell may hold up the receipts, so pictures go on without them, ever more slowly: a
    hidden tab hoards all that it is sent."""

    has_heartbeat = False  # It would keep an idle kernel from being culled.

    def __init__(self) -> None:
        super().__init__()
        self._unheard, self._sent_at = 0, 0.0

    @property
    def piece(self) -> int:
        return sys.maxsize

    def sent(self, size: int, now: float, *, picture: bool = False) -> None:
        if picture:
            self._unheard, self._sent_at = self._unheard + 1, now

    def received(self, now: float) -> None:
        self._unheard = 0

    def free_at(self, now: float) -> float:
        return self._sent_at + _BUSY_AFTER * (1 + self._unheard / 300) if self._unheard else 0

    def shrink(self) -> float:
        return 1
