"""Text for language models: tokenizers, chat templates and downloads. It needs `junco[text]`."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from junco._errors import BadInput, FileError, InvalidModel
from junco._generator import Choices, Decoder, Generator
from junco._hub import fetch, fetch_with
from junco._options import FilePath, Options

try:
    import tokenizers

    from junco._template import Template
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(
        f"junco.text needs {missing.name}: install Junco with the extra [text]", name=missing.name
    ) from None

__all__ = ["Chat", "Speed", "Tokenizer", "fetch"]

Message = Mapping[str, Any]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8")
    except OSError as error:
        raise FileError(f"{path}: cannot read the file: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise InvalidModel(f"{path}: expected UTF-8: {error}") from None


def read_settings(path: Path) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        settings = json.loads(read_text(path)) if path.exists() else {}
    except json.JSONDecodeError as error:
        raise InvalidModel(f"{path}: expected JSON: {error}") from None
    if not isinstance(settings, dict):
        raise InvalidModel(f"{path}: expected a JSON object")
    return settings


def find_template(folder: Path, settings: dict[str, Any]) -> str | None:
    if (folder / "chat_template.jinja").exists():
        return read_text(folder / "chat_template.jinja")
    found = (settings | read_settings(folder / "chat_template.json")).get("chat_template")
    if isinstance(found, list):
        named = (entry for entry in found if isinstance(entry, dict))
        found = {entry.get("name"): entry.get("template") for entry in named}.get("default")
    return found if isinstance(found, str) else None


class Tokenizer:
    """A model's `tokenizer.json` and chat template, from a folder or a repository.

    `template` replaces the folder's chat template.

    Attributes:
        special_tokens: The texts of such as "bos_token" and "eos_token".
    """

    def __init__(self, source: FilePath, *, template: str | None = None) -> None:
        self._folder = fetch_with(source, lambda paths: [])
        if not self._folder.is_dir():
            beside = self._folder.absolute().parent
            is_nested = beside.name == "onnx" and not (beside / "tokenizer.json").exists()
            self._folder = beside.parent if is_nested else beside
        text = read_text(self._folder / "tokenizer.json")
        try:
            parts = tokenizers.Tokenizer.from_str(text)
        except Exception as error:  # the library has no type of its own
            raise InvalidModel(f"{self._folder / 'tokenizer.json'}: {error}") from None
        # Since version 1 of the library, the parts must be compiled.
        if hasattr(parts, "compile"):
            parts.padding = parts.truncation = None
            self._tokenizer = parts.compile()
        else:
            parts.no_padding()
            parts.no_truncation()
            self._tokenizer = parts

        settings = read_settings(self._folder / "tokenizer_config.json")
        named = {key: x.get("content") if isinstance(x, dict) else x for key, x in settings.items()}
        self.special_tokens: dict[str, str] = {
            key: x for key, x in named.items() if key.endswith("_token") and isinstance(x, str)
        }
        template = find_template(self._folder, settings) if template is None else template
        self._template = None if template is None else Template(template)

    def encode(self, text: str, *, add_special_tokens: bool = True) -> list[int]:
        """The special tokens are those that the model expects around any text."""
        try:
            text.encode()
        except (AttributeError, UnicodeEncodeError) as error:
            raise BadInput(f"expected Unicode text: {error}") from None
        return list(self._tokenizer.encode(text, add_special_tokens=add_special_tokens).ids)

    def decode(self, tokens: Iterable[int]) -> str:
        """Leaves out the special tokens."""
        return str(self._tokenizer.decode(list(map(int, tokens))))

    def token(self, text: str) -> int | None:
        """The one token that is spelled so, such as "<|en|>"."""
        token: int | None = self._tokenizer.token_to_id(text)
        return token

    def stream(self, tokens: Iterable[int]) -> Iterator[str]:
        """Decodes the tokens as they come. A character of several tokens waits for its last."""
        if hasattr(self._tokenizer, "decode_stream"):
            stream, arguments = self._tokenizer.decode_stream(skip_special_tokens=True), []
        else:
            stream = tokenizers.decoders.DecodeStream(skip_special_tokens=True)
            arguments = [self._tokenizer]
        seen, length = [], 0
        for token in tokens:
            seen.append(token)
            if piece := stream.step(*arguments, int(token)):
                length += len(piece)
                yield piece
        # What waits for the rest of a character that never came.
        if rest := self.decode(seen)[length:].rstrip("\N{REPLACEMENT CHARACTER}"):
            yield rest

    def render(self, messages: Sequence[Message], **variables: Any) -> str:
        """The prompt for the assistant's reply to messages, each with a "role" and a "content".

        The keywords go to the template, such as `tools` or `enable_thinking`.
        """
        if self._template is None:
            raise InvalidModel(f"{self._folder}: there is no chat template; give one of your own")
        usual = {"messages": messages, "add_generation_prompt": True}
        return self._template.render(self.special_tokens | usual | variables)


@dataclass(frozen=True)
class Speed:
    """Of one reply.

    Attributes:
        prompt_tokens: Those that were new to the generator.
        prompt_seconds: Until the reply's first token.
        reply_tokens: With any stop token.
        reply_seconds: For those after the first.
    """

    prompt_tokens: int = 0
    prompt_seconds: float = 0
    reply_tokens: int = 0
    reply_seconds: float = 0

    def __str__(self) -> str:
        text = f"{self.prompt_tokens} tokens read in {self.prompt_seconds:.2f} s"
        text += f", {self.reply_tokens} written"
        if self.reply_seconds > 0:
            text += f" at {(self.reply_tokens - 1) / self.reply_seconds:.1f} tokens/s"
        return text


class Chat:
    """A conversation. Call it with the user's message, for the assistant's.

    Args:
        source: A folder, a model file or a repository, as `fetch` takes it. Chats that are given
            one `Decoder` share its weights, and need a `tokenizer`.
        system: The message that comes before all others.
        variant: Such as "q4". It and the options are those of `junco.Decoder`.
        tokenizer: In place of the one in the model's folder.

    Attributes:
        messages: The conversation so far, which may be edited. A turn joins it when its reply has
            ended, so an error or Ctrl-C leaves it as it was.
        variables: More for the chat template, such as `enable_thinking`.
        speed: Of the last reply.
    """

    def __init__(
        self,
        source: FilePath | Decoder,
        *,
        system: str | None = None,
        variant: str = "",
        tokenizer: Tokenizer | None = None,
        **options: Unpack[Options],
    ) -> None:
        if not isinstance(source, Decoder):
            source = fetch(source, variant)
            self.generator: Generator = Generator(source, variant=variant, **options)
            self.tokenizer: Tokenizer = tokenizer or Tokenizer(source)
        elif tokenizer is None:
            raise TypeError("a Decoder has no tokenizer, so give one")
        else:
            self.generator, self.tokenizer = (
                Generator(source, variant=variant, **options),
                tokenizer,
            )
        self.messages: list[Message] = [{"role": "system", "content": system}] if system else []
        self.variables: dict[str, Any] = {}
        self.speed: Speed = Speed()

    def __call__(
        self, message: str, max_tokens: int | None = None, **choices: Unpack[Choices]
    ) -> str:
        """The keywords are the fields of `junco.Sampling`."""
        return "".join(self.stream(message, max_tokens, **choices))

    def stream(
        self, message: str, max_tokens: int | None = None, **choices: Unpack[Choices]
    ) -> Iterator[str]:
        """Gives the reply in pieces, as it is written."""
        if not isinstance(message, str):
            raise BadInput(f"expected a message of text, found {type(message).__name__}")
        question = {"role": "user", "content": message}
        text = self.tokenizer.render([*self.messages, question], **self.variables)
        prompt = self.tokenizer.encode(text, add_special_tokens=False)
        if len(prompt) == self.generator.decoder.context_length:
            raise BadInput(f"a text of {len(prompt)} tokens fills the model's context")
        pieces = []
        for piece in self.tokenizer.stream(self._reply_to(prompt, max_tokens, choices)):
            pieces.append(piece)
            yield piece
        self.messages += [question, {"role": "assistant", "content": "".join(pieces)}]

    def _stop_tokens(self) -> list[int]:
        """A folder may name the end of a turn only to its tokenizer."""
        decoder = self.generator.decoder
        end = self.tokenizer.token(self.tokenizer.special_tokens.get("eos_token", ""))
        more = [end] if end is not None and end < decoder.vocabulary_size else []
        return [*decoder.sampling.stop_tokens, *more]

    def _reply_to(self, prompt: list[int], most: int | None, choices: Choices) -> Iterator[int]:
        """Times the generator alone, and not the reader of its tokens."""
        stop_tokens = choices.setdefault("stop_tokens", self._stop_tokens())
        new_tokens = len(prompt) - self.generator.set_tokens(prompt)
        times, start = [], time.perf_counter()
        for token in self.generator.stream(max_tokens=most, **choices):
            times.append(time.perf_counter() - start)
            if token not in stop_tokens:
                yield token
            start = time.perf_counter()
        self.speed = Speed(new_tokens, sum(times[:1]), len(times), sum(times[1:]))
