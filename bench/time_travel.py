"""Compares grokview's rewind and fork with grok's own, by what the model is sent afterwards.

For each recorded prompt N, a tool goes back to before N. The released grok then resumes the
result and sends a new prompt. The trial is exact if the history in that request is the one that
was recorded when N was first sent. Run it with `make compare`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import product, zip_longest
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from tests import cases
from tests.rig.grok import AgentError, Rig
from tests.rig.model import say

Tool = Literal["grokview", "grok"]
Action = Literal["rewind", "fork"]

TRIALS_AT_ONCE = 6  # most of a trial is waiting for grok to exit
QUOTED_LENGTH = 70


class Trial(NamedTuple):
    tool: Tool
    action: Action
    case_name: str
    before: int


def go_back_with_grok(rig: Rig, case: cases.Case, trial: Trial) -> str:
    """Return the id of the session to go on with."""
    with rig.agent() as agent:
        if trial.action == "fork":
            return agent.fork(case.id, case.cwd, through=trial.before - 1)
        agent.load(case.id, case.cwd)
        agent.rewind(case.id, trial.before, "conversation_only", force=True)
        return case.id


def go_back_with_grokview(rig: Rig, case: cases.Case, trial: Trial) -> str:
    """Return the id of the session to go on with."""
    arguments = [trial.action, case.id, "--before", str(trial.before), "--json"]
    if trial.action == "rewind":
        arguments += ["--mode", "conversation", "--yes"]
    done = subprocess.run(
        [sys.executable, "-m", "grokview", *arguments],
        env=rig.env,
        cwd=Path(__file__).parents[1],  # so that it is this checkout's grokview
        capture_output=True,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)["id"] if trial.action == "fork" else case.id


def fault_of(trial: Trial) -> str | None:
    """Run a trial in a home of its own, and return what was wrong; None if it was exact."""
    go_back = go_back_with_grok if trial.tool == "grok" else go_back_with_grokview
    scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
    with scratch as folder, Rig(Path(folder).resolve()) as rig:
        case = cases.unpack(trial.case_name, rig.home)
        expected = cases.recoverable(case.facts["model_saw"][str(trial.before)], case.directory)
        try:
            session_id = go_back(rig, case, trial)
        except subprocess.CalledProcessError as error:
            return f"exit {error.returncode}: {error.stderr.strip()}"
        except AgentError as error:
            return f"grok says {error}"
        with rig.agent() as agent:
            agent.load(session_id, case.cwd)
            prompt_count = len(agent.rewind_points(session_id))
            agent.prompt(session_id, "A new prompt", [say("ok")])
        *history, _new_prompt = cases.outline(rig.model.last_input())
    if prompt_count != trial.before:
        return f"grok counts {prompt_count} prompts"
    # A prompt that followed grok's own rewind was sent with a history that had lost items.
    # The whole history counts as exact too.
    if history == case.facts.get("also_exact", {}).get(str(trial.before)):
        return None
    if trial.tool == "grokview":  # grok's fork goes on naming its parent's plan
        expected = cases.with_own_plan(expected, case, session_id)
    return first_difference(expected, history)


def first_difference(expected: list[str], sent: list[str]) -> str | None:
    for position, (wanted, got) in enumerate(zip_longest(expected, sent, fillvalue="(end)")):
        if wanted != got:
            place = f"item {position} of {len(expected)}"
            return f"{place}: expected {wanted[:QUOTED_LENGTH]!r}, sent {got[:QUOTED_LENGTH]!r}"
    return None


def score(tool: Tool, action: Action, case_names: list[str]) -> bool:
    """Print each fault and then the score. Return whether every trial was exact."""
    first = 1 if action == "fork" else 0  # grok cannot fork with no prompt kept
    trials = [
        Trial(tool=tool, action=action, case_name=name, before=before)
        for name, before in cases.trials(first)
        if name in case_names
    ]
    with ThreadPoolExecutor(TRIALS_AT_ONCE) as pool:
        faults = list(pool.map(fault_of, trials))
    for trial, fault in zip(trials, faults, strict=True):
        if fault:
            print(f"  {trial.case_name}, before {trial.before}: {fault}")
    exact = faults.count(None)
    print(f"{tool} {action}: {exact} of {len(trials)} exact", flush=True)
    return exact == len(trials)


def main() -> int:
    """Return 1 if any of grokview's trials was not exact."""
    parser = argparse.ArgumentParser(prog="python -m bench.time_travel", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="default: all of tests/recordings")
    parser.add_argument("--tool", choices=get_args(Tool), help="default: both")
    parser.add_argument("--action", choices=get_args(Action), help="default: both")
    options = parser.parse_args()
    for name in options.cases:
        if name not in cases.NAMES:
            parser.error(f"{name} is not one of the cases: {', '.join(cases.NAMES)}")
    tools = [options.tool] if options.tool else get_args(Tool)
    actions = [options.action] if options.action else get_args(Action)
    code = 0
    for tool, action in product(tools, actions):
        all_exact = score(tool, action, options.cases or cases.NAMES)
        if tool == "grokview" and not all_exact:
            code = 1
    return code


if __name__ == "__main__":
    sys.exit(main())
