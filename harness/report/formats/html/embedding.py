"""Data as JSON that can stand inside a script element."""

import json
import re

# Markup, the start of a CI service's log command, and what UTF-8 cannot hold or a terminal might obey.
_UNSAFE = re.compile("[<>&#\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def embedded(data: object) -> str:
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
