"""Normalised text to tokens. It scans by hand because importing `re` takes longer than lexing most programs."""

from __future__ import annotations

from harness.eml.syntax.diagnostics import MAX_SHOWN, Diagnostic
from harness.eml.syntax.limits import MAX_BRACKETS, MAX_INDENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harness.eml.syntax.source import Source

# Kind, text and position. A keyword or operator is its own kind; a string's text is its value.
Token = tuple[str, str, int]
NAME, NUMBER, STRING = "a name", "a number", "a string"
NEWLINE, INDENT, DEDENT, END = "the end of the line", "an indented line", "the end of the block", "the end of the file"

KEYWORDS = frozenset(
    {"and", "as", "async", "await", "break", "class", "continue", "def", "elif", "else", "except", "finally"}
    | {"for", "if", "import", "in", "not", "or", "pass", "raise", "return", "try", "while", "with", "SUM"}
)
_DIGITS = frozenset("0123456789")
_LETTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_")
_PAIRS = frozenset({"=>", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "%="})
_SINGLES = frozenset("^+-*/%:,.?<>=@")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "\\": "\\", '"': '"', "'": "'"}
_IS_WORD = bytes(chr(code) in _LETTERS or chr(code) in _DIGITS for code in range(256))
_HINTS = {
    ";": "; put each statement on its own line",
    "\\": "; a line continues only inside brackets",
    "!": '; write "not" or "!="',
}


class _Stop(Exception):
    """The rest of the text cannot be read, or is not worth reading."""


def tokenise(source: Source, diagnostics: list[Diagnostic]) -> list[Token]:
    """The tokens, which are only usable if no error was added to `diagnostics`."""
    try:
        return _Lexer(source, diagnostics).scan()
    except _Stop:
        return []


class _Lexer:
    def __init__(self, source: Source, diagnostics: list[Diagnostic]) -> None:
        self.source = source
        self.diagnostics = diagnostics
        # The final newline ends every scan, so that no loop needs a bounds check.
        self.text = source.text + "\n"
        self.tokens: list[Token] = []
        self.indents = [0]
        self.errors = 0

    def error(self, pos: int, message: str, code: str = "E_LEX") -> _Stop:
        self.diagnostics.append(Diagnostic(self.source, pos, code, message))
        self.errors += 1
        if self.errors > MAX_SHOWN:
            raise _Stop
        return _Stop()

    def scan(self) -> list[Token]:
        text, add = self.text, self.tokens.append
        find_in_words = text.encode("ascii", "replace").translate(_IS_WORD).find
        brackets: list[int] = []
        size = len(text)
        pos = self.start_line(0)
        while pos < size:
            char = text[pos]
            if char == " " or char == "\t":
                pos += 1
            elif char in _LETTERS:
                end = find_in_words(0, pos)
                word = text[pos:end]
                add((word if word in KEYWORDS else NAME, word, pos))
                pos = end
            elif char == "\n":
                if brackets:
                    pos += 1
                else:
                    add((NEWLINE, "", pos))
                    pos = self.start_line(pos + 1)
            elif char in "([{":
                brackets.append(pos)
                if len(brackets) > MAX_BRACKETS:
                    raise self.error(pos, f"nested too deeply: the limit is {MAX_BRACKETS} open brackets", "E_PARSE")
                add((char, char, pos))
                pos += 1
            elif char in ")]}":
                del brackets[-1:]
                add((char, char, pos))
                pos += 1
            elif char in _DIGITS or (char == "." and text[pos + 1] in _DIGITS):
                pos = self.number(pos)
            elif char == '"' or char == "'":
                pos = self.string(pos)
            elif (pair := text[pos : pos + 2]) in _PAIRS:
                add((pair, pair, pos))
                pos += 2
            elif pair == "<M" and text[pos + 2] == ">":
                add(("<M>", "<M>", pos))
                pos += 3
            elif char in _SINGLES:
                add((char, char, pos))
                pos += 1
            elif char == "#":
                pos = text.find("\n", pos)
            elif char == "Σ":
                add(("SUM", char, pos))
                pos += 1
            else:
                pos = self.stray(pos)
        if brackets:
            raise self.error(brackets[-1], f'this "{text[brackets[-1]]}" is never closed', "E_PARSE")
        last = len(self.source.text.rstrip())
        return self.tokens + [(DEDENT, "", last)] * (len(self.indents) - 1) + [(END, "", last)] * 3

    def start_line(self, pos: int) -> int:
        """Skip blank and comment lines, note the indentation, and return where the next statement starts."""
        text = self.text
        while (end := text.find("\n", pos)) >= 0:
            content = text[pos:end].lstrip(" \t")
            if content and content[0] != "#":
                start = end - len(content)
                if start - pos != self.indents[-1]:
                    self.indent(start - pos, start)
                return start
            pos = end + 1
        return pos

    def indent(self, width: int, pos: int) -> None:
        if width > self.indents[-1]:
            if len(self.indents) > MAX_INDENTS:
                raise self.error(pos, f"nested too deeply: the limit is {MAX_INDENTS} blocks", "E_PARSE")
            self.indents.append(width)
            self.tokens.append((INDENT, "", pos))
        while width < self.indents[-1]:
            self.indents.pop()
            self.tokens.append((DEDENT, "", pos))
        if width != self.indents[-1]:
            self.error(pos, "inconsistent dedent: this line's indentation matches no enclosing block")
            self.indents.append(width)

    def number(self, start: int) -> int:
        text, end = self.text, start
        while text[end] in _DIGITS:
            end += 1
        if text[end] == "." and text[end + 1] in _DIGITS:
            end += 1
            while text[end] in _DIGITS:
                end += 1
        self.tokens.append((NUMBER, text[start:end], start))
        return end

    def string(self, start: int) -> int:
        text = self.text
        quote = text[start] * 3 if text.startswith(text[start] * 3, start) else text[start]
        pos = start + len(quote)
        value = ""
        close = -1
        while True:
            if close < pos and (close := text.find(quote, pos)) < 0:
                raise self.error(start, f"unclosed string: no {quote} ends it")
            slash = text.find("\\", pos, close)
            if slash < 0:
                break
            value += text[pos:slash] + _ESCAPES.get(text[slash + 1], text[slash : slash + 2])
            pos = slash + 2
        self.tokens.append((STRING, value + text[pos:close], start))
        end = close + len(quote)
        if self.source.rewrote(start, end):
            message = "normalisation rewrites symbols in this string; build them with chr() to keep them"
            self.diagnostics.append(Diagnostic(self.source, start, "W_STRING_NORMALISED", message))
        return end

    def stray(self, pos: int) -> int:
        char = self.text[pos]
        shown = f'"{char}"' if char.isprintable() else f"U+{ord(char):04X}"
        hint = "; names are ASCII" if char.isalpha() else _HINTS.get(char, "")
        self.error(pos, f"stray character {shown}{hint}")
        pos += 1
        # One report covers a run of the same sign, or a whole word in another script.
        while self.text[pos] == char or (char.isalpha() and self.text[pos].isalpha()):
            pos += 1
        return pos
