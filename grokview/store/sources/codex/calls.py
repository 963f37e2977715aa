"""One span's calls, each once, from the model's items and from the events of what ran.

A direct call and its event share an id. What a script runs has events that name no call.
"""

from dataclasses import dataclass, field, replace

from grokview.store.disk.values import Json, as_dict, as_dicts, as_str
from grokview.store.sources.codex import tools
from grokview.store.sources.codex.messages import pictures_in
from grokview.store.sources.codex.records import Item
from grokview.store.sources.codex.results import Result, read_printed_result, read_result
from grokview.store.sources.codex.scripts import Script, read_script
from grokview.store.sources.foreign.entries import ForeignCall, ForeignEntry, Todo, todo_entry
from grokview.store.sources.foreign.picture import Picture

_TITLE_LENGTH = 200


@dataclass(eq=False)
class Asked:
    """A call of the model's, with all that is known of how it went."""

    entry: ForeignEntry
    call: ForeignCall
    cwd: str
    script: Script | None = None
    result: Result | None = None
    pictures: list[Picture] = field(default_factory=list)
    ran: list[ForeignEntry] = field(default_factory=list)
    followers: list[ForeignEntry] = field(default_factory=list)  # the subagents that it started

    def entries(self) -> list[ForeignEntry]:
        call = replace(self.call, pictures=self.pictures)
        if self.result:
            tools.answer(call, self.result)
            call.diffs = tools.asked_diffs(call, self.result, self.cwd)
            call.told = self.result.told
        if self.script:
            return self._of_script(self.script, call)
        return [*self._of_direct_call(call), *self.followers]

    def _of_direct_call(self, call: ForeignCall) -> list[ForeignEntry]:
        if self.ran and (ran := self.ran[-1].tool):
            call = replace(
                ran,
                name=call.name,
                arguments={**as_dict(call.arguments), **as_dict(ran.arguments)},
                output=ran.output or call.output,
                told=call.told,
                pictures=call.pictures,
            )
        found = [replace(self.entry, tool=call)]
        steps = as_dict(call.arguments).get("plan")
        if call.name == "update_plan" and call.status == "completed" and isinstance(steps, list):
            found.append(self._todos(as_dicts(steps)))
        return found

    def _of_script(self, script: Script, call: ForeignCall) -> list[ForeignEntry]:
        """Return what it ran; and the script itself, unless that says all there is to say."""
        outcome = self.result.outcome if self.result else "running"
        plan = script.plan() if outcome == "completed" else None
        found = list(self.ran)
        accounted_for = len(found) + (plan is not None)
        if outcome == "failed" or not found or accounted_for < len(script.tools):
            own = replace(self.entry, tool=call)
            if len(script.tools) == 1 and not found:
                _describe_as_its_tool(call, script, self.cwd)
            found.append(own)
        elif last := found[-1].tool:
            output = last.output or (call.output if outcome == "aborted" else "")
            found[-1] = replace(
                found[-1], tool=replace(last, output=output, pictures=self.pictures)
            )
        if plan is not None:
            found.append(self._todos(plan))
        return found

    def _todos(self, steps: list[Json]) -> ForeignEntry:
        todos = [
            Todo(str(number), as_str(step.get("step")), as_str(step.get("status")))
            for number, step in enumerate(steps, 1)
        ]
        return replace(todo_entry(todos), position=self.entry.position, time_ms=self.entry.time_ms)

    @property
    def may_still_run(self) -> bool:
        return self.result is None or self.result.outcome == "running"

    def names(self, ran: ForeignCall) -> bool:
        """Whether it is a script that spells out this call, more often than it has run it."""
        if self.script is None:
            return False
        if not ran.command:
            return self.may_still_run and ran.name in self.script.tools
        so_far = [entry.tool.command for entry in self.ran if entry.tool]
        return self.script.values("cmd", "command").count(ran.command) > so_far.count(ran.command)


def _describe_as_its_tool(call: ForeignCall, script: Script, cwd: str) -> None:
    """Have a script that makes one call read as that call. It may have left no event."""
    [tool] = script.tools
    commands = script.values("cmd", "command")
    patches = script.patches()
    if tool in tools.COMMAND_TOOLS and len(commands) == 1:
        tools.describe(call, tool, {"command": commands[0]}, cwd)
        if printed := read_printed_result(call.output):
            tools.answer(call, printed)
    elif tool == "apply_patch" and len(patches) == 1:
        tools.describe(call, tool, {"input": patches[0]}, cwd)
    elif tool == "update_plan":
        tools.describe(call, tool, {}, cwd)


class Calls:
    def __init__(self) -> None:
        self.by_id: dict[str, Asked] = {}
        self._scripts: list[Asked] = []

    def ask(self, item: Item, entry: ForeignEntry, cwd: str) -> Asked:
        asked = Asked(entry, tools.asked_call(item, cwd), cwd)
        source = as_str(item.body.get("input"))
        if asked.call.name == "exec" and source:
            asked.script = read_script(source)
            asked.call.title = f"Run the script `{' '.join(source[:_TITLE_LENGTH].split())}`"
            self._scripts.append(asked)
        self.by_id[item.call_id] = asked
        return asked

    def answer(self, item: Item, entry: ForeignEntry) -> Asked | None:
        """Give a result to its call. If that is lost, return a call that stands in for it."""
        asked = self.by_id.get(item.call_id)
        stand_in = None
        if asked is None:
            stand_in = Asked(entry, ForeignCall(item.call_id), "")
            asked = stand_in
        asked.result = read_result(item.body.get("output"))
        asked.pictures = pictures_in(item.body.get("output"))
        return stand_in

    def last_named(self, name: str) -> Asked | None:
        return next((one for one in reversed(self.by_id.values()) if one.call.name == name), None)

    def attach(self, entry: ForeignEntry, ran: ForeignCall) -> bool:
        """Give what ran to the call that asked for it. Return False if there is none."""
        asked = self.by_id.get(ran.id) or self._script_of(ran)
        if asked is not None:
            entry.response = asked.entry.response
            entry.position = asked.entry.position  # its own may lie past the turn's end
            asked.ran.append(entry)
        return asked is not None

    def _script_of(self, ran: ForeignCall) -> Asked | None:
        """This decides only where an entry stands, and whether a script is shown beside it."""
        unanswered = [asked for asked in self._scripts if asked.result is None]
        for asked in (*unanswered, *reversed(self._scripts)):
            if asked.names(ran):
                return asked
        return unanswered[0] if unanswered else None
