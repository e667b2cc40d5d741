"""What ONNX Runtime's interface shows of a file and Junco's does not: metadata and axes' names."""

from junco import _core


class Message:
    """A protobuf message, whose fields go by their numbers."""

    def __init__(self, content: memoryview) -> None:
        self._content = content
        self._fields = _core.message_fields(content) if content else []

    def _all(self, field: int) -> list[memoryview]:
        parts = [value for number, value in self._fields if number == field]
        return [self._content[part] for part in parts if isinstance(part, slice)]

    def parts(self, field: int) -> "list[Message]":
        return [Message(content) for content in self._all(field)]

    def part(self, field: int) -> "Message":
        return Message([memoryview(b""), *self._all(field)][-1])

    def text(self, field: int) -> str:
        return bytes([memoryview(b""), *self._all(field)][-1]).decode(errors="surrogateescape")

    def number(self, field: int) -> int | None:
        values = [value for number, value in self._fields if number == field]
        return values[-1] if values and isinstance(values[-1], int) else None


def axis_names(ports: list[Message]) -> dict[str, list[str]]:
    """For each ValueInfoProto, its dimensions' names. A dimension may have an empty one."""
    return {
        port.text(1): [axis.text(2) for axis in port.part(2).part(1).part(2).parts(1)]
        for port in ports
    }
