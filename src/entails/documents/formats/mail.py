"""An email message: who wrote to whom, its text, and its attachments."""

import email
import re
from collections.abc import Callable, Iterator
from email import policy
from email.message import EmailMessage

from entails.documents import streams
from entails.documents.formats import html
from entails.documents.formats.parts import Part, Text
from entails.documents.formats.writing import as_markdown, verbatim

_SHOWN = ("From", "To", "Cc", "Date", "Subject")
_FLOWED = re.compile(r"(?<!^--) \n>* ?(?=[^\s>])", re.MULTILINE)

Attached = Callable[[bytes, str], str]
"""Gives a file's text, from its content and name."""


def _content(part: EmailMessage) -> bytes:
    transfer = str(part.get("Content-Transfer-Encoding", "")).strip().lower()
    if transfer:
        part.replace_header("Content-Transfer-Encoding", transfer)
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _text(part: EmailMessage, name: str) -> str:
    text = streams.decoded(_content(part), name, part.get_content_charset()).replace("\r\n", "\n")
    if part.get_content_subtype() == "html":
        return as_markdown(html.read(text), name)[0]
    if str(part.get_param("format")).lower() == "flowed":
        return _FLOWED.sub("" if str(part.get_param("delsp")).lower() == "yes" else " ", text)
    return text


def _parts(part: EmailMessage, name: str, attached: Attached) -> Iterator[Part]:
    inner = [each for each in part.iter_parts() if isinstance(each, EmailMessage)]
    file = part.get_filename()
    if part.get_content_type() == "message/rfc822":
        yield Text.of("Attached message", 0, heading=1)
        for message in inner:
            yield from _message(message, name, attached)
    elif part.get_content_type() == "multipart/alternative":
        # The last form is the one that a mail program shows.
        forms = [
            p for p in inner if p.is_multipart() or p.get_content_subtype() in ("plain", "html")
        ]
        for form in forms[-1:]:
            yield from _parts(form, name, attached)
    elif part.is_multipart():
        for each in inner:
            yield from _parts(each, name, attached)
    elif not file and part.get_content_maintype() == "text":
        yield verbatim(_text(part, name), 0)
    elif part.is_attachment() or part.get_content_maintype() != "image":
        if text := attached(_content(part), f"{name}, attachment {file or 'with no name'}"):
            yield Text.of(f"Attachment {file or ''}", 0, heading=1)
            yield verbatim(text, 0)


def _message(message: EmailMessage, name: str, attached: Attached) -> Iterator[Part]:
    for field in _SHOWN:
        if value := " ".join(str(message.get(field, "")).split()):
            yield Text.of(f"{field}: {value}", 0)
    yield from _parts(message, name, attached)


def read(content: bytes, name: str, attached: Attached) -> Iterator[Part]:
    if b"\0" in content[:8] or content.startswith(b"\xef\xbb\xbf"):  # Saved again in an editor.
        content = streams.decoded(content, name).encode()
    # Lines may have been padded on their way, which hides a soft line break.
    content = re.sub(rb"=[ \t]++(?=\r?\n)", b"=", re.sub(rb"\r(?!\n)", b"\n", content))
    message = email.message_from_bytes(content.lstrip(), policy=policy.default)
    return _message(message, name, attached)
