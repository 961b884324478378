"""Finds the secrets that stand in a command line, and has a shell take them from variables instead."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence

from harness.compare.secrets import holds_secret
from harness.drive.launch.secrets import is_secret_variable
from harness.model.secrets import names_a_secret
from harness.model.variables import VARIABLE, literal
from harness.workflows.recording.echoed_secrets import looks_real

IN_SIGHT = "the command's {} also shows elsewhere, so it is saved as it is; if it is a real one, use a made-up one"

# These search the command's words, joined by NULs. A word may itself be a script, a URL or a header.
_NAME = r"(?P<name>[A-Za-z][\w.-]*)"
_INNER_TEXT = r"""[^\s\0'"&;|(\[]++(?![(\[])"""
"""A bracket after it would make it code, as in `password=input()`."""
_NAMED_TEXTS = (
    rf"\0--?{_NAME}(?=(?:=|\0(?!-))(?P<text>[^\0]+))",
    rf"""\s--?{_NAME} +['"]?(?!-)(?P<text>{_INNER_TEXT})""",
    rf"""(?<![\w.\0-])-*{_NAME}=(?!=)['"]?(?P<text>{_INNER_TEXT})""",
    rf"""\0{_NAME}=['"]?(?P<text>{_INNER_TEXT})""",
    rf"""(?:-H|--header)[\0 ]['"]?{_NAME}: (?P<text>{_INNER_TEXT})""",
)
_URL_PASSWORD = r"://[^\s\0/:@]*:([^\s\0/]+)@"
_CREDENTIAL = rf"(?:\b(?:Bearer|Basic|Authorization: token) |[\s\0](?:-u|--user)[=\s\0][\w.@-]+:)({_INNER_TEXT})"

_PASSWORD_OPTIONS = {
    r"mysql\w*|mariadb[\w-]*|7z[arz]?|(?:un)?rar": "-p",
    r"sshpass|mongo[a-z]*|cqlsh|cypher-shell|(?:docker|podman|helm|oc)[ \0]login": r"-p[ \0]?",
    r"sqlcmd|bcp|(?:un)?zip|mosquitto_\w+": r"-P[ \0]?",
    r"(?:redis|valkey)-cli": r"-a[ \0]",
    r"ldap[a-z]+": r"-w[ \0]?",
}
"""Programs that take a password after a short option. With a space, as in `mysql -p shop`, some take none."""
_PROGRAM = r"(?<![\w.-])(?:{})(?:\.\w+)?(?=[ \0])[^\n]*?"
_OPTION = r"""(?:\0{0}(?!-)([^\0]+)| {0}(?!-)(?:'([^'\0]+)'|"([^"\0]+)"|([^\s\0'"&;|]+)))"""
"""The text after it: the rest of the command's word, or of a word in a script."""
_PORT_OR_WORD = r"(?:layers?|ort|age|ython)?[\d.:]+(?:/\w+)?|[a-z_.-]+=.+"
"""What follows -p in other programs, as in -p8080:80, -player1 and -profile=test1."""

_TAKES_A_PASSWORD = r"\w*(?:PASSWORD|PASSWD|PASSPHRASE|(?:API|ACCESS|SECRET)_?KEY)"
_MAY_TAKE_ONE = r"\w*(?:TOKEN|SECRET)|(?:\w+_)?(?:PASS|PWD)|\w+_KEY"
"""A game has tokens and secrets too, so the text decides."""
_TAKES_NOTHING = r"(?:NO|ASK|PROMPT|SHOW|HIDE|PRINT|USE|SKIP|REQUIRE|GENERATE|CHANGE|RESET|SAVE|SORT|PUBLIC)_\w+"
_NO_SECRET = (
    r"(?s).{1,2}|(?i:true|false|yes|off|none|ask|prompt|stdin)"
    r"|(?:[~.]*/|\w+://|(?:env|file):|\$[A-Z{(]).*|[\w./-]+\.(?:txt|pem|key|json|env)"
)
"""A switch, or the place where a secret is to be found."""


def found_in(words: Sequence[str], environment: Mapping[str, str]) -> dict[str, str]:
    """For the text of each secret, a name for its variable. That of the caller's own comes first."""
    line, found = "\0".join(words), {}
    for name, text in environment.items():
        if is_secret_variable(name, text) and looks_real(text) and text in line and name.isidentifier():
            found[text] = name
    for text, name in _candidates(line):
        if not re.fullmatch(_NO_SECRET, text):
            found.setdefault(text, name)
    return found


def _candidates(line: str) -> Iterator[tuple[str, str]]:
    for pattern in _NAMED_TEXTS:
        for match in re.finditer(pattern, line):
            text, name = match["text"], re.sub(r"[^A-Z0-9]", "_", match["name"].upper())
            if re.fullmatch(_TAKES_NOTHING, name):
                continue
            if re.fullmatch(_TAKES_A_PASSWORD, name) or (re.fullmatch(_MAY_TAKE_ONE, name) and looks_real(text, name)):
                yield text, name if names_a_secret(name) else "PASSWORD"
    yield from ((text, "PASSWORD") for text in re.findall(_URL_PASSWORD, line))
    yield from ((text, "TOKEN") for text in re.findall(_CREDENTIAL, line) if looks_real(text))
    yield from ((text, "PASSWORD") for text in _after_short_options(line))


def _after_short_options(line: str) -> Iterator[str]:
    """The passwords that are given as in `mysql -pTEXT`."""
    known = {name: one for name, one in _PASSWORD_OPTIONS.items() if re.search(_PROGRAM.format(name), line)}
    for name, option in known.items():
        pattern = _PROGRAM.format(name) + _OPTION.format(option)
        yield from ("".join(texts) for texts in re.findall(pattern, line))
    if not known:
        option = r"-p[ \0]?" if re.search(r"[ \0](?:-[uU]|--user)", line) else "-p"
        texts = map("".join, re.findall(_OPTION.format(option), line))
        yield from (text for text in texts if looks_real(text) and not re.fullmatch(_PORT_OR_WORD, text))


def is_in_sight(text: str, words: Sequence[str], output: bytes) -> bool:
    """Whether it is a plain word that a variable would not hide, like the password "admin" of the user "admin"."""
    return not looks_real(text) and (" ".join(words).count(text) > 1 or holds_secret(output, (text,)))


def as_typed(words: Sequence[str], texts: Iterable[str]) -> list[str]:
    """The command in which nothing inside those texts is taken for a variable of the harness."""
    for text in texts:
        words = [word.replace(text, literal(text)) for word in words]
    return list(words)


def without_texts(words: Sequence[str], texts: Mapping[str, str]) -> list[str]:
    """A command that gives the program these very words, with each text taken from the variable that it is under."""
    names = {text: name for name, text in texts.items()}
    any_text = "({})".format("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

    def written(word: str) -> str:
        pieces = filter(None, re.split(any_text, word))
        return "".join(f'"${{{names[one]}:?}}"' if one in names else _quoted(one) for one in pieces) or "''"

    return ["sh", "-c", " ".join(["exec", *map(written, words)])]


def _quoted(text: str) -> str:
    """The text for a shell. It expands the harness's variables itself, since a path in one may hold a quote."""
    pieces, start = [], 0
    for use in re.finditer(VARIABLE, text):
        if not use[1]:
            pieces += [_plain(text[start : use.start()]), f'"{literal(use[0])}"']
            start = use.end()
    return "".join([*pieces, _plain(text[start:])])


def _plain(text: str) -> str:
    return shlex.quote(text) if text else ""
