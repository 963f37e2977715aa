import json
from dataclasses import replace

from grokview.render.context_fill import fullness, ingredients, item_name
from grokview.render.lines import plain
from grokview.render.model_view import fill_bar
from grokview.render.palette import palette_for
from grokview.store import Call

PALETTE = palette_for(True, "#e0e0e0", "#121212")


async def test_the_view_says_what_fills_the_window(store, workspace, cli):
    async with store.record(workspace, system_prompt="Be brief.") as recording:
        recording.prompt("Look around")
        calls = [Call.of("read_file", target_file="a.py"), Call.of("bash", command="ls")]
        recording.respond(calls=calls)
        recording.tool_result(calls[1], "x" * 400)
        recording.tool_result(calls[0], "x" * 4000)
    session = recording.session
    view = store.conversation(session).model_view()
    assert [item_name(item) for item in view.items[-2:]] == ["Run ls", "Read a.py"]
    largest = [(ingredient.name, ingredient.tokens) for ingredient in ingredients(view)[1:3]]
    assert largest == [("Read results", 1000), ("Run results", 100)]
    assert "the window is unknown" in fullness(view)
    assert plain(fill_bar(view, PALETTE, 40)).count("·") == 39

    window = 4 * view.tokens
    (session.directory / "signals.json").write_text(json.dumps({"contextWindowTokens": window}))
    view = store.conversation(session).model_view()
    assert "(25%)" in fullness(view)
    assert plain(fill_bar(view, PALETTE, 40)).count("·") == 30
    overfull = replace(view, tool_tokens=window)
    assert "too many" in fullness(overfull)
    assert plain(fill_bar(overfull, PALETTE, 40)).startswith("▞" * 32)

    assert "[Read a.py · 1,000 tokens]" in cli("show", session.id, "--model-view").out
    shown = cli("show", session.id)
    assert shown.out.splitlines()[2] == "[#0 you]"
    assert "--all" in shown.err
    assert "Be brief." in cli("show", session.id, "--all").out
