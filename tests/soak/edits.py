"""Random calls of grok's edit tools."""

from dataclasses import dataclass

from tests.rig.model import Json, call
from tests.soak.truth import Author, tokens
from tests.soak.world import World

NEW_FILES = ("new.py", "n/deep/x.py", "n/y.py")
NEW_FILE_LINES = 6
EMPTY_FILE_CHANCE = 0.2
CREATE_BY_REPLACE_CHANCE = 0.4
REWRITE_BY_REPLACE_CHANCE = 0.25  # in a hard trial
ABSOLUTE_PATH_CHANCE = 0.25
OLD_WORDS = ("foo", "bar", "baz")
NEW_WORDS = ("foo", "bar", "quux")
REPLACEMENTS = ("{new}", "{new}{old}", "{new}}}\n\n{old}", "", "{new}{another}")


@dataclass(frozen=True)
class Edit:
    name: str
    path: str
    call: Json


def random_edit(world: World) -> Edit:
    if not world.text_files():
        return _write_new_file(world)
    make_edit = world.dice.weighted(EDITS)
    return make_edit(world)


def _write_new_file(world: World) -> Edit:
    """Write one of a few files, which an earlier edit may have made already."""
    name = world.dice.choice(NEW_FILES)
    path = world.project.from_root(name)
    if world.dice.chance(EMPTY_FILE_CHANCE):
        return Edit("write empty", path, call("write", file_path=name, content=""))
    text = "".join(world.pen.line(Author.GROK) for _ in range(NEW_FILE_LINES))
    if path not in world.truth.tree and world.dice.chance(CREATE_BY_REPLACE_CHANCE):
        return Edit("create by replace", path, _search_replace(name, "", text))
    return Edit("write", path, call("write", file_path=name, content=text))


def _rewrite_file(world: World, path: str | None = None) -> Edit:
    """Write a whole file again, with one more line."""
    path = path or world.any_file()
    lines = world.truth.tree[path].decode().splitlines(keepends=True)
    place = world.dice.randrange(len(lines)) if lines else 0
    lines.insert(place, world.pen.line(Author.GROK))
    text = "".join(lines)
    name = _spelling(world, path)
    if world.profile.is_hard and world.dice.chance(REWRITE_BY_REPLACE_CHANCE):
        return Edit("rewrite by replace", path, _search_replace(name, "", text))
    return Edit("rewrite", path, call("write", file_path=name, content=text))


def _replace_word(world: World) -> Edit:
    """Replace a word wherever it is in a file. The call fails if it is nowhere."""
    path = world.any_file()
    if not _unique_lines(world, path):
        return _rewrite_file(world, path)
    old = world.dice.choice(OLD_WORDS)
    new = world.dice.choice([word for word in NEW_WORDS if word != old])
    name = _spelling(world, path)
    return Edit("replace all", path, _search_replace(name, old, new, replace_all=True))


def _replace_line(world: World) -> Edit:
    """Replace or delete a line, or add some ahead of it."""
    path = world.any_file()
    lines = _unique_lines(world, path)
    if not lines:
        return _rewrite_file(world, path)
    old = world.dice.choice(lines)
    new = world.dice.choice(REPLACEMENTS).format(
        old=old, new=world.pen.line(Author.GROK), another=world.pen.line(Author.GROK)
    )
    return Edit("replace", path, _search_replace(_spelling(world, path), old, new))


EDITS = {_replace_line: 65, _rewrite_file: 15, _replace_word: 10, _write_new_file: 10}


def _unique_lines(world: World, path: str) -> list[str]:
    """Return the lines that have a token, as the model reads them."""
    text = world.truth.tree[path].decode().replace("\r\n", "\n").lstrip("\ufeff")
    return [line for line in text.splitlines(keepends=True) if tokens(line.encode())]


def _spelling(world: World, path: str) -> str:
    if world.dice.chance(ABSOLUTE_PATH_CHANCE):
        return str(world.project.root / path)
    return world.project.from_cwd(path)


def _search_replace(name: str, old: str, new: str, **options: bool) -> Json:
    return call("search_replace", file_path=name, old_string=old, new_string=new, **options)
