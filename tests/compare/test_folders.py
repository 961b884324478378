"""A folder in `outputs` has one golden, and no two folders share it."""

import random

import pytest
from support import python, sh

from harness.compare.secrets import holds_secret
from harness.model.folders import Entry, Kind, as_text, entries_of

PIECES = [b"a", b"0", b"\\", b"n", b"\n", b"\r", b"\0", b'"', b" ", b"-", b">", b" -> ", b"(", b")", b" (executable)"]
PIECES += [b" (binary)", b"|", b"== ", b"\xff", b"\\xff", b"\x85", "\x85".encode(), "é\u200b\ufeff".encode(), b"a/a"]
PIECES += [b"no newline at the end", bytes(16), b"{", b"{16 NULs}", rb"\{16 NULs}"]


def made_up_folder(chance):
    def text(least):
        return b"".join(chance.choices(PIECES, k=chance.randint(least, 4)))

    def name():
        return text(1).replace(b"\0", b"\1")

    entries = []
    for kind in chance.choices([*Kind, Kind.FILE, Kind.FILE], k=chance.randint(0, 3)):
        content = {Kind.FILE: text(0), Kind.EXECUTABLE: text(0), Kind.LINK: name()}.get(kind, b"")
        entries.append(Entry(name().decode(errors="surrogateescape"), kind, content))
    return entries


def test_two_different_folders_never_look_alike():
    """A listing gives its folder back, so it is the listing of no other."""
    chance = random.Random(1)
    for _ in range(8000):
        folder = made_up_folder(chance)
        listing = as_text(folder)
        assert list(entries_of(listing)) == folder
        assert b"\0" not in listing


def test_a_file_of_several_chunks_is_listed_whole():
    content = b"x\n" * 1_200_000
    assert as_text([Entry("f", content=content)]).endswith(b"== f\n" + b"|x\n" * 1_200_000)


@pytest.mark.parametrize("secret", ["made up", 'a"b\\c', "a\\0b", "two\nlines", "a -> b\u200b"])
def test_a_secret_is_found_in_every_part_of_a_listing(secret):
    data = secret.encode()
    for entry in (Entry(secret), Entry("l", Kind.LINK, data), Entry("f", content=b"\0" + data + b"\0")):
        assert holds_secret(as_text([entry]), (secret,))


def test_the_whole_folder(suite):
    script = r"""mkdir bin e; echo hi >bin/run; chmod +x bin/run; printf 'v\0' >db; mkfifo q
    ln -s "$PWD/db" l; touch 'l -> db' 'o
d'"""
    suite.case(command=sh(script), outputs=["./"]).run("--update").passes()
    assert suite.text("cases/t.whole-folder.golden").splitlines() == [
        "harness folder, format 2",
        *["== bin/run (executable)", "|hi", "== db (binary)", r"|v\0", "no newline at the end", "== e/"],
        *["== l -> $HARNESS_WORK/db", '== "l -> db"', r'== "o\nd"', "== q (named pipe)"],
    ]
    suite.case(command=sh(f"{script}; echo ho >bin/run"), outputs=["."]).run().fails("mismatch").says("in ./bin/run")


def test_the_whole_folder_is_no_file(suite):
    suite.case(command="true", files={".": "text"}).run().refuses("the run's folder itself")
    suite.case(command="true", outputs=[""]).run().refuses("a file's name")


def test_a_folder_named_like_data_is_compared_as_a_listing(suite):
    script = "mkdir conf.yaml a.json; echo 'a  b' >conf.yaml/f"
    suite.case(command=sh(script), outputs=["conf.yaml", "a.json"]).save().passes()
    suite.case(command=sh(script.replace("b'", "b '")), outputs=["conf.yaml", "a.json"]).run().fails("mismatch")


def test_a_listing_of_format_1_is_judged_on_what_it_holds_and_rewritten_unless_locked(suite):
    script = r"mkdir -p o/a o/e; cd o; printf '\0' >a/b; touch a.x; chmod +x a.x; ln -s 'x (y)' l"
    older = "harness folder, format 1\n== a.x\n== a/b\n|\0\nno newline at the end\n== e/\n== l -> x (y)\n"
    suite.write("cases/t.o.golden", older)
    suite.case("", command=sh(f"{script}; rm a.x; mkfifo a.x"), outputs="o").run().fails("mismatch")
    suite.case(command=sh(script), outputs="o", locked=True).run("--update").passes()
    assert suite.text("cases/t.o.golden") == older
    suite.case(command=sh(script), outputs="o").run("--update").passes()
    assert "== a.x (executable)\n" in suite.text("cases/t.o.golden")


def test_folders_of_any_depth_are_listed_put_back_and_removed(suite, tmp_path_factory):
    source = """import os
for top in ".", os.environ["HARNESS_DIR"]:
    os.chdir(top)
    for _ in range(1100): os.mkdir("deep"); os.chdir("deep")"""
    scratch = tmp_path_factory.mktemp("scratch")
    suite.write("cases/t.whole-folder.golden", f"harness folder, format 2\n== {'deep/' * 1100}\n")
    suite.case("", command=python(source), outputs=".").run("--repeat", 2, env={"TMPDIR": str(scratch)}).passes()
    assert not list(scratch.iterdir())
