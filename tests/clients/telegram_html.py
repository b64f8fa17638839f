"""Reads Telegram HTML with tdlib, the parser behind the Bot API. It makes no client, and so no connection.

Standard input is a JSON list of messages. The output has, for each, what a person reads or why it is refused.
A link's address follows its label in brackets.
"""

import json
import sys
from typing import Any

import tdjson

UTF16 = "utf-16-le"


def execute(request: dict[str, Any]) -> dict[str, Any]:
    answer = tdjson.td_execute(json.dumps(request).encode())
    assert answer is not None, request
    result: dict[str, Any] = json.loads(answer)
    return result


def read(html: str) -> dict[str, str]:
    parsed = execute({"@type": "parseTextEntities", "text": html, "parse_mode": {"@type": "textParseModeHTML"}})
    if parsed["@type"] == "error":
        return {"Err": parsed["message"]}
    links = [entity for entity in parsed["entities"] if entity["type"]["@type"] == "textEntityTypeTextUrl"]
    # Offsets count UTF-16 units. From the end, so that an insertion moves no later one.
    units = bytearray(parsed["text"].encode(UTF16))
    for link in sorted(links, key=lambda link: link["offset"], reverse=True):
        end = 2 * (link["offset"] + link["length"])
        units[end:end] = f" ({link['type']['url']})".encode(UTF16)
    return {"Ok": units.decode(UTF16)}


def main() -> None:
    execute({"@type": "setLogVerbosityLevel", "new_verbosity_level": 0})
    messages: list[str] = json.load(sys.stdin.buffer)
    json.dump([read(html) for html in messages], sys.stdout)


if __name__ == "__main__":
    main()
