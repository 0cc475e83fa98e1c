"""Work that a notebook keeps in a cell's metadata, and the player to which each piece belongs.

Running a cell clears its outputs but not its metadata, which Jupyter sends to the kernel with the code. The
front end writes there what a `Keeper` tells it. A record leaves only when it is restored or discarded.
"""

import uuid
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import ClassVar

from hmmviz.drawing.view import View
from hmmviz.explain.wording import InputError, Wording
from hmmviz.player.frames import Json
from hmmviz.player.work import fingerprint
from hmmviz.practice.views.player import PracticeView

VERSION = 1
_PARTS = ("model", "observations", "fields", "blanks")


class Cell:
    """One run of a cell: the records that it came with, and the keepers of the players it shows."""

    _last_runs: ClassVar[dict[str | None, "Cell"]] = {}  # by the cell's id

    def __init__(self, metadata: Json) -> None:
        self.id: str | None = metadata.get("cellId")
        self.ended = False
        self.keepers: list[Keeper] = []
        self.records: list[Json] = []
        match metadata:
            case {"hmmviz": {"work": list(records)}}:
                self.records = [each for each in records if isinstance(each, dict) and "id" in each]

    def end(self) -> None:
        """The run is over, so all its players are known and the records can be offered to them."""
        earlier = self._last_runs.get(self.id)
        self._last_runs[self.id], self.ended = self, True
        self.hand_out(earlier.keepers if earlier else [])

    @property
    def latest(self) -> "Cell":
        """The last run of this cell to have ended."""
        return self._last_runs[self.id] if self.ended else self

    def hand_out(self, earlier: Sequence["Keeper"] = ()) -> None:
        """Offer each record to the player that made it or, if the cell has changed, to the most alike.

        An edit in an `earlier` run's player may have been under way when this run began. So the records
        of those players replace their copies in the metadata.
        """
        for keeper in earlier:
            self.records = [record for record in self.records if not keeper.made(record)] + keeper.own
        owners = [max(self.keepers, key=lambda keeper: keeper.claim(record)) for record in self.records]
        for keeper in self.keepers:
            keeper.receive(
                [each for each, owner in zip(self.records, owners, strict=True) if owner is keeper]
            )


class Keeper:
    """One player's records: those on offer to it, the newest first, and those that it has made."""

    def __init__(self, view: View, announce: Callable[[], None]) -> None:
        self.cell, self._announce = Cell({}), announce
        self.id = uuid.uuid4().hex
        self.offers: list[Json] = []
        self.record: Json | None = None
        self._view, self._place = view, 0
        self._dropped: list[str] = []
        self._written = 0

    def join(self, cell: Cell) -> None:
        """Become the next of a cell's players."""
        self.cell, self._place = cell, len(cell.keepers)
        cell.keepers.append(self)

    @cached_property
    def _fingerprint(self) -> str:
        return fingerprint(self._view)

    @cached_property
    def _player(self) -> Json:
        """What identifies the player: what it shows, how many before it show the same, and its place."""
        shows, exercise = self._fingerprint, isinstance(self._view, PracticeView)
        twins = sum(keeper._fingerprint == shows for keeper in self.cell.keepers[: self._place])
        return {"shows": shows, "twins": twins, "place": self._place, "exercise": exercise}

    def claim(self, record: Json) -> tuple[bool, ...]:
        """How well a record suits this player. The greatest claim wins."""
        maker = record["player"] if isinstance(record.get("player"), dict) else {}
        same = {key: maker.get(key) == value for key, value in self._player.items()}
        # A player that matches some record exactly is not a changed form of this record's maker.
        known = [each.get("player") for each in self.cell.records]
        new = not any(isinstance(each, dict) and each.get("shows") == self._fingerprint for each in known)
        return same["shows"], same["shows"] and same["twins"], same["exercise"], new, same["place"]

    def receive(self, records: list[Json]) -> None:
        """Put the cell's records for this player on offer, given the oldest first."""
        standing = [record for record in reversed(records) if record["id"] not in self._dropped]
        if (offers := [*filter(self.made, self.offers), *standing]) != self.offers:
            self.offers = offers
            self._announce()

    def keep(self, work: Json | None) -> bool:
        """Record the player's work in place of its last. Return whether that changed anything."""
        if work == (self.record and self.record["work"]):
            return False
        self._written += 1
        self.record = work and {
            "version": VERSION,
            "id": f"{self.id}-{self._written}",
            "saved": datetime.now(UTC).isoformat(timespec="seconds"),
            "player": self._player,
            "work": work,
        }
        if self.cell.latest is not self.cell:
            self.cell.latest.hand_out([self])
        return True

    def has(self, key: str) -> bool:
        """Whether a record is on offer."""
        return any(record["id"] == key for record in self.offers)

    def offered(self, key: str) -> Json:
        """The work of a record on offer."""
        match [record for record in self.offers if record["id"] == key]:
            case [{"version": int(version)}, *_] if version > VERSION:
                raise InputError("kept.newer")
            case [{"version": 1, "work": dict(work)}, *_]:
                return work
        raise InputError("kept.damaged")

    def drop(self, key: str) -> None:
        """Take a record out of the notebook."""
        self.offers = [record for record in self.offers if record["id"] != key]
        self._dropped.append(key)

    def shelve(self) -> None:
        """Put the player's own work on offer, since other work is taking its place."""
        if self.record:
            self.offers, self.record = [self.record, *self.offers], None

    def made(self, record: Json) -> bool:
        """Whether a record is of work done in this very player."""
        return str(record["id"]).startswith(self.id)

    @property
    def own(self) -> list[Json]:
        """The records that this player has made and that still stand, the oldest first."""
        return [*filter(self.made, reversed(self.offers)), *filter(None, [self.record])]

    def orders(self) -> Json:
        """What the front end must change in the metadata. Earlier orders are repeated, in case of loss."""
        return {"drop": self._dropped, "own": self.own}

    def described(self, say: Wording) -> list[Json]:
        """The offers in words, for the bar above the player."""
        described = []
        for record in self.offers:
            work = record["work"] if isinstance(record.get("work"), dict) else {}
            parts = say.listing(say(f"kept.{part}") for part in _PARTS if part in work) or "?"
            text = say("kept.offer" if self.claim(record)[0] else "kept.offer_changed", parts=parts)
            described.append({"id": record["id"], "saved": record.get("saved"), "text": text})
        return described
