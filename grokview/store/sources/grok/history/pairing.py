"""Finds the logged call that each stored result answers. A call's id alone does not tell.

Ids come from the model's server, and some servers give every call the same one. Where the calls
of one response share an id, grok keeps a single result for them: the last to arrive.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from grokview.store.disk.values import Json, as_dict, as_str
from grokview.store.sources.grok.chat.items import Item, parsed_arguments
from grokview.store.sources.grok.entries import GrokCall, GrokEntry


class Answered(NamedTuple):
    """What one result answers."""

    key: Hashable  # the same for this result in every copy of its turn
    calls: list[GrokCall]  # as logged: one as a rule, none if the log lacks it

    @property
    def last_finished(self) -> GrokCall | None:
        """The call whose result the model got, or None if the log has no result."""
        finished = [call for call in self.calls if call.result is not None]
        return max(finished, key=lambda call: call.finished_at, default=None)


def answered_by(entries: list[GrokEntry]) -> Answered:
    """Return what the one result of a response's logged calls with one id answers."""
    return Answered(entries[-1].position, [entry.tool for entry in entries if entry.tool])


def model_calls(logged: list[GrokEntry]) -> list[GrokEntry]:
    """Return the entries of the calls that a chat item declares: not the server's or the user's."""
    return [
        entry for entry in logged if entry.tool and not (entry.tool.on_server or entry.tool.by_user)
    ]


def pair_results(items: list[Item], logged: list[GrokEntry], from_end: bool) -> dict[int, Answered]:
    """Return what each result answers, by its position among the items.

    The items may have only the first of the logged calls or, with `from_end`, only the last.
    """
    twins = iter(_twins([call for item in items for call in item.calls], logged, from_end))
    seen: Counter[tuple[str, str, str]] = Counter()
    awaited: dict[str, Answered] = {}  # by call id, for the latest response
    pairs = {}
    for position, item in enumerate(items):
        if item.type == "tool_result" and item.call_id in awaited:
            pairs[position] = awaited[item.call_id]
        if not item.calls:
            continue
        awaited = {}
        entries_by_id = defaultdict(list)
        for call in item.calls:
            call_id = as_str(call.get("id"))
            twin = next(twins)
            if twin:
                entries_by_id[call_id].append(twin)
                awaited[call_id] = answered_by(entries_by_id[call_id])
            else:
                wording = (call_id, as_str(call.get("name")), as_str(call.get("arguments")))
                seen[wording] += 1
                awaited[call_id] = Answered((wording, seen[wording]), [])
    return pairs


def _twins(stored: list[Json], logged: list[GrokEntry], from_end: bool) -> list[GrokEntry | None]:
    """Return the log's entry for each stored call, or None."""
    entries_by_id = defaultdict(list)
    for entry in model_calls(logged):
        assert entry.tool
        entries_by_id[entry.tool.id].append(entry)
    places_by_id = defaultdict(list)
    for place, call in enumerate(stored):
        places_by_id[as_str(call.get("id"))].append(place)

    twins: list[GrokEntry | None] = [None for _ in stored]
    for call_id, places in places_by_id.items():
        entries = entries_by_id[call_id]
        is_complete = len(entries) == len(places)
        if from_end:
            places.reverse()
            entries.reverse()
        for place in places:
            twin = entries[0] if is_complete else _first_alike(stored[place], entries)
            if twin:
                twins[place] = twin
                entries = entries[entries.index(twin) + 1 :]
    return twins


def _first_alike(call: Json, entries: list[GrokEntry]) -> GrokEntry | None:
    """Return the first entry with a stored call's tool and arguments."""
    arguments = parsed_arguments(as_str(call.get("arguments")))
    for entry in entries:
        logged = entry.tool
        if logged and logged.name == call.get("name") and as_dict(logged.arguments) == arguments:
            return entry
    return None
