"""The inputs and options in a request's body, however a client wraps them.

Clients label bodies carelessly: curl calls a plain file a form, and fetch calls JSON plain text. So
the first bytes decide. No file of sequences starts as JSON or a form does.
"""

import io
import re
from typing import Any
from urllib.parse import parse_qsl

import orjson
from python_multipart import create_form_parser

from protloc.data.errors import UserError

SEQUENCES = "sequences"
UNNAMED = "The input"
MOST_PARTS = 100
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\{(?!\\rtf)|\[\s*["{\]])')
_FORM = re.compile(rb"[\w.%\[\]-]+=")
_PARTS = re.compile(rb"\s*--\S+\r?\ncontent-", re.IGNORECASE)

Fields = list[tuple[str, Any]]


class Upload(io.BytesIO):
    """Messages and the `source` column use its name. Nothing is opened by it."""

    def __init__(self, content: bytes, name: str = "") -> None:
        super().__init__(content)
        self.name = name or UNNAMED


def unwrap(body: bytes, content_type: str) -> tuple[list[Upload], dict[str, str]]:
    """The files in `body`, among them the text of `sequences`, and its other fields."""
    label = content_type.lower()
    if label.startswith("multipart/") or _PARTS.match(body):
        fields = _multipart_fields(body, content_type)
    elif label.startswith("application/json") or _JSON.match(body):
        fields = _json_fields(body)
    elif _FORM.match(body):
        fields = _form_fields(body)
    else:
        fields = [(SEQUENCES, Upload(body))]
    uploads = [value for _, value in fields if isinstance(value, Upload)]
    texts = [(key, value) for key, value in fields if isinstance(value, str)]
    uploads += [Upload(value.encode()) for key, value in texts if key == SEQUENCES and value]
    if not uploads and all(key != SEQUENCES for key, _ in texts):
        raise UserError(f"The form has neither a file nor a field '{SEQUENCES}'.")
    return uploads or [Upload(b"")], {key: value for key, value in texts if key != SEQUENCES}


def _json_fields(body: bytes) -> Fields:
    try:
        fields = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise UserError(f"The request is not valid JSON: {error}.") from None
    if not (
        isinstance(fields, dict)
        and isinstance(fields.get(SEQUENCES), str)
        and all(isinstance(value, str | None) for value in fields.values())
    ):
        raise UserError('Send an object of strings, such as {"sequences": ">id\\nMKTAY"}.')
    return list(fields.items())


def _form_fields(body: bytes) -> Fields:
    try:
        return parse_qsl(body.decode(), keep_blank_values=True, max_num_fields=MOST_PARTS)
    except ValueError as error:
        raise UserError(f"The request is not a valid form: {error}.") from None


def _multipart_fields(body: bytes, content_type: str) -> Fields:
    fields: Fields = []

    def text(raw: bytes | None) -> str:
        return (raw or b"").decode(errors="replace")

    def add(key: bytes | None, value: Any) -> None:
        fields.append((text(key), value))
        if len(fields) > MOST_PARTS:
            raise UserError(f"it is past the limit of {MOST_PARTS} files and fields")

    def add_file(file: Any) -> None:
        if file.size or file.file_name:  # a browser sends an empty part for a file not chosen
            add(file.field_name, Upload(file.file_object.getvalue(), text(file.file_name)))

    try:
        if not content_type.lower().startswith("multipart/form-data"):
            raise UserError("its Content-Type must be multipart/form-data, with the boundary")
        parser = create_form_parser(
            {"Content-Type": content_type.encode("latin-1")},
            lambda field: add(field.field_name, text(field.value)),
            add_file,
            config={"MAX_MEMORY_FILE_SIZE": len(body)},
        )
        parser.write(body)
        if not body.rstrip().endswith(b"--"):
            raise UserError("it is cut off before its last boundary")
    except ValueError as error:
        raise UserError(f"The multipart request cannot be read: {error}.") from None
    return fields
