"""Which span each node of a transcript continues."""

import re
from bisect import bisect_right

from grokview.store.disk.values import Json, as_dict, as_str
from grokview.store.sources.claude.records import is_compaction, results_of
from grokview.store.sources.foreign.spans import Span

ROOT = -1  # the place before the first node
NODE_START = b'{"parentUuid":'
_PARENT_OF_DAMAGED = re.compile(rb'\{"parentUuid": ?(?:null|"([\w-]+)")')


class Chain:
    """A node's *place* is its position or, if it was written after a later span, its parent's."""

    def __init__(self) -> None:
        self.spans: list[Span] = []
        self.tip = ROOT  # the place of the last node
        self.lacks_start = False  # the scan began in the middle of the file
        self._places: dict[str, int] = {}  # by uuid
        self._before_kept: dict[str, int] = {}  # by the uuid of a summary that some turns follow
        self._rootless: set[str] = set()  # the uuids of context that names no earlier turn
        self._lost_parent: int | None = None  # of a damaged line, whose own uuid is not known

    def place_of(self, uuid: object) -> int | None:
        return self._places.get(as_str(uuid))

    def put(self, node: Json, place: int) -> None:
        if uuid := as_str(node.get("uuid")):
            self._places[uuid] = place
        self.tip = place
        self._lost_parent = None

    def is_repeat(self, node: Json) -> bool:
        """Whether a node has been written before. What names it now may then come later."""
        place = self.place_of(node.get("uuid"))
        if place is None:
            return False
        self._places[node["uuid"]] = max(place, self.place_of(node.get("parentUuid")) or 0)
        return True

    def note_damage(self, line: bytes) -> None:
        """Keep the link of a damaged node, if its start can be read. It may be a rewind's."""
        match = _PARENT_OF_DAMAGED.match(line)
        if match and self._lost_parent is None:
            self._lost_parent = self.place_of(match[1].decode()) if match[1] else None
            own_part, _, _ = line[match.end() :].partition(NODE_START)
            if not match[1] and b'"type":"user"' in own_part:
                self._lost_parent = ROOT

    def parent_of(self, node: Json, is_prompt: bool, is_command: bool) -> int:
        """Return the place that a node goes on from. A lost parent is taken to be the last node."""
        if is_compaction(node):
            return self._before_compaction(node)
        uuid = node.get("parentUuid", "")
        if uuid is None or as_str(uuid) in self._rootless:
            return ROOT if is_prompt or is_command else self._keep_rootless(node)
        if not as_str(uuid):
            return self.tip
        if uuid not in self._places:
            if self._lost_parent is not None:
                self._places[uuid] = self._lost_parent
            else:
                self._places[uuid] = ROOT if self.lacks_start and is_prompt else self.tip
        place = self._places[uuid]
        # The model has the summary first, so a rewind to it drops the turns that were kept.
        return place if place == self.tip else self._before_kept.get(uuid, place)

    def _keep_rootless(self, node: Json) -> int:
        """Only what the user sends can go back to the start, though context may come before it."""
        uuid = as_str(node.get("uuid"))
        is_context = node.get("type") in ("attachment", "user") and not results_of(node)
        if uuid and is_context and self.spans:
            self._rootless.add(uuid)
        return self.tip

    def _before_compaction(self, boundary: Json) -> int:
        """A summary of only some turns names the node before those, but abandons none of them."""
        place = self.place_of(boundary.get("logicalParentUuid"))
        facts = as_dict(boundary.get("compactMetadata"))
        if place is None:
            return self.tip
        if "messagesSummarized" not in facts:
            return place
        summary_id = as_str(as_dict(facts.get("preservedSegment")).get("anchorUuid"))
        self._before_kept[summary_id] = place
        return self.tip

    def span_at(self, place: int) -> Span | None:
        if self.spans and place >= self.spans[-1].position:
            return self.spans[-1]
        index = bisect_right(self.spans, place, key=lambda span: span.position)
        return self.spans[index - 1] if index else None

    def split(self, span: Span, position: int) -> Span:
        """Make a span of its own of all that a span has from a position on, and return that."""
        rest = Span(
            position=position,
            parent=span,
            time_ms=span.time_ms,
            end=span.end,
            may_edit=span.may_edit,
            context_tokens=span.context_tokens,
            compactions=[each for each in span.compactions if each.position >= position],
        )
        ranges = span.ranges
        span.ranges = []
        span.size = 0
        for start, end in ranges:
            if start < position:
                span.add(start, min(end, position))
            if end > position:
                rest.add(max(start, position), end)
        span.compactions = [each for each in span.compactions if each.position < position]
        span.end = None
        span.context_tokens = None
        for other in self.spans:
            if other.parent is span:
                other.parent = rest
        self.spans.insert(self.spans.index(span) + 1, rest)
        return rest
