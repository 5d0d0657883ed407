"""Show a streamed reply only as far as its sources support it.

Usage: python examples/guarded_stream.py URL MODEL SOURCE_FILE QUESTION

URL is a chat completions endpoint in OpenAI's style, such as that of a local llama.cpp or vLLM.
The source and the question are sent there. The check itself runs on this machine.
"""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from urllib.request import Request, urlopen

import entails


def reply(url: str, model: str, source: str, question: str) -> Iterator[str]:
    messages = [
        {"role": "system", "content": f"Answer from this source only.\n\n{source}"},
        {"role": "user", "content": question},
    ]
    body = json.dumps({"model": model, "messages": messages, "stream": True}).encode()
    with urlopen(Request(url, body, {"Content-Type": "application/json"})) as events:
        for line in events:
            if line.startswith(b"data: {"):
                for choice in json.loads(line.removeprefix(b"data: "))["choices"]:
                    yield choice["delta"].get("content") or ""


def guarded(
    judge: entails.Judge, chunks: Iterable[str], source: str, question: str
) -> Iterator[str]:
    """The reply, claim by claim, up to the first that is not supported."""
    text, shown = "", 0

    def recorded() -> Iterator[str]:
        nonlocal text
        for chunk in chunks:
            text += chunk
            yield chunk

    for claim in judge.check_stream(recorded(), [source], question=question):
        if not claim.entailed:
            yield "\n[The rest was held back: the source does not support it.]"
            return
        yield text[shown : claim.end]
        shown = claim.end
    yield text[shown:]  # It asserts nothing.


if __name__ == "__main__":
    url, model, path, question = sys.argv[1:]
    [source] = entails.read_sources(path)
    judge = entails.load(os.environ.get("ENTAILS_MODEL", "base"))
    for piece in guarded(judge, reply(url, model, source.text, question), source.text, question):
        print(piece, end="", flush=True)
    print()
