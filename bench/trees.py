"""Git repositories of made-up source files, whose sizes and redundancy are like real ones."""

import random
import shutil
import string
import subprocess

_FILES_IN_FOLDER = 15
_FOLDERS_IN_FOLDER = 8
_SIZE = (8.6, 1.3)  # of a log-normal spread: the median is 5 KB, and the mean 13 KB
_CORPUS_LINES = 200_000
_WORDS = 5000
_SLOTS = string.ascii_uppercase  # each file puts a name of its own in the place of each
_LINES = (
    "static int {}(struct {} *{}, unsigned int {})\n{{\n",
    "\tstruct {} *{} = {}->{};\n",
    "\tif (!{} || {}->{} < 0)\n\t\treturn -{};\n\n",
    "\t{} = {}({}, {});\n",
    "\tfor (i = 0; i < {}->{}; i++)\n\t\t{}[i] = {};\n",
    "\t{}->{} |= {} & {};\n",
    "\treturn {};\n}}\n\n",
)
_COMMENT_SHARE = 0.08


def make_tree(top, file_count, env):
    """Make the repository, with all its objects in one pack, unless an earlier run has."""
    done = top / ".git" / "bench-done"
    if done.exists():
        return
    shutil.rmtree(top, ignore_errors=True)
    rng = random.Random(file_count)
    words = [_word(rng) for _ in range(_WORDS)]
    corpus = "".join(_line(rng, words) for _ in range(_CORPUS_LINES)).encode()
    folders = [top]
    for number in range(file_count):
        if number % _FILES_IN_FOLDER == 0:
            parent = folders[(len(folders) - 1) // _FOLDERS_IN_FOLDER]
            folders.append(parent / f"{rng.choice(words)}{len(folders)}")
            folders[-1].mkdir(parents=True)
        path = folders[-1] / f"{rng.choice(words)}_{number}.c"
        path.write_bytes(_source(rng, words, corpus))
    (top / ".gitignore").write_text("*.o\n/build/\n")
    settings = ["core.bigFileThreshold=1", "user.name=dev", "user.email=dev@example.invalid"]
    git = ["git", *(part for setting in settings for part in ("-c", setting))]
    for command in ("init -q", "add -A", "-c gc.auto=0 commit -qm start", "repack -qd"):
        subprocess.run([*git, *command.split()], cwd=top, env=env, check=True)
    done.touch()


def _word(rng):
    return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 8)))


def _line(rng, words):
    if rng.random() < _COMMENT_SHARE:
        common = (words[int(len(words) ** rng.random()) - 1] for _ in range(rng.randint(3, 10)))
        return f"\t/* {' '.join(common)} */\n"
    return rng.choice(_LINES).format(*rng.choices(_SLOTS, k=4))


def _source(rng, words, corpus):
    start = rng.randrange(len(corpus))
    size = int(rng.lognormvariate(*_SIZE))
    text = corpus[start : start + size // 2]  # the names will double it
    for slot in _SLOTS:
        name = "_".join(rng.choices(words, k=rng.randint(1, 2)))
        text = text.replace(slot.encode(), name.encode())
    return text
