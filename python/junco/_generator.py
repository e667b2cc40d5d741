"""Language and speech models, on token numbers."""

import dataclasses
import operator
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, Unpack

from numpy import asarray, ndarray
from numpy.typing import ArrayLike

from junco import _core
from junco._errors import BadInput
from junco._options import FilePath, Options, settle
from junco._types import Array


@dataclass(frozen=True)
class Sampling:
    """How a token is chosen from the logits. The fields apply in this order.

    Attributes:
        banned_tokens: They are never chosen.
        repetition_penalty: Divides the positive logits of the tokens in the text, and multiplies
            the negative ones.
        temperature: Divides the logits. 0 takes the likeliest token.
        top_k: Keeps so many of the likeliest tokens. 0 keeps all.
        top_p: Keeps the fewest of the likeliest tokens whose chances add up to this.
        seed: With one, the same text always goes on in the same way.
        stop_tokens: Generating ends with the first of these.
        drafts: Lets a run also check a guess at the next few tokens. That changes only the speed.
    """

    banned_tokens: Sequence[int] = ()
    repetition_penalty: float = 1
    temperature: float = 0
    top_k: int = 0
    top_p: float = 1
    seed: int | None = None
    stop_tokens: Sequence[int] = ()
    drafts: bool = True


class Choices(TypedDict, total=False):
    """Keywords that replace fields of a decoder's `Sampling`."""

    banned_tokens: Sequence[int]
    repetition_penalty: float
    temperature: float
    top_k: int
    top_p: float
    seed: int | None
    stop_tokens: Sequence[int]
    drafts: bool


@dataclass(frozen=True)
class Statistics:
    """What a generator has done since it was made.

    Attributes:
        runs: Of the decoder.
        rows: The tokens that those runs took, drafts included.
        drafted: The guesses among them.
        accepted: The guesses that were right.
        cache_bytes: What the cache holds now.
    """

    runs: int
    rows: int
    drafted: int
    accepted: int
    cache_bytes: int


def count_from(number: int, name: str) -> int:
    if operator.index(number) < 0:
        raise BadInput(f"{name} is {number}, and must be 0 or more")
    return min(operator.index(number), sys.maxsize)


def widened(tokens: ArrayLike) -> ArrayLike:
    """The compiled module takes int64, and would warn of other whole numbers."""
    is_narrow = isinstance(tokens, ndarray) and tokens.itemsize < 8 and tokens.dtype.kind in "iu"
    return asarray(tokens, "int64") if is_narrow else tokens


class Decoder:
    """A language or speech model's decoder. Any number of generators share its weights.

    It takes a folder as its publisher ships it, or a model file. `variant` chooses among a folder's
    files by the end of their names, such as "q4". The options are those of `junco.load`.

    Attributes:
        context_length: The most tokens that a text may have, if the files say.
        sampling: What the publisher advises, with the tokens that end a text.
        needs_encoder: Whether it needs `Generator.set_encoder_output`.
        encoder_file: The model in its folder that gives that output, if there is one.
        start_token: The token that a text starts with after an encoder, if the files say.
    """

    def __init__(self, path: FilePath, *, variant: str = "", **options: Unpack[Options]) -> None:
        core = self._core = _core.Decoder.load(os.fsdecode(path), settle(options), variant)
        self.vocabulary_size: int = core.vocabulary_size()
        self.context_length: int | None = core.context_length()
        self.sampling: Sampling = Sampling(**core.sampling())
        self.needs_encoder: bool = core.needs_encoder()
        self.encoder_file: Path | None = Path(core.encoder_file()) if core.encoder_file() else None
        self.start_token: int | None = core.start_token()


class Generator:
    """Holds a text of tokens, and the decoder's cache for it. Use one for each thread.

    It takes a `Decoder`, or the arguments of one. A token outside the vocabulary and a text longer
    than the context raise `BadInput`. After any call that raises, Ctrl-C included, the text is as
    it was.
    """

    def __init__(
        self, decoder: Decoder | FilePath, *, variant: str = "", **options: Unpack[Options]
    ) -> None:
        if not isinstance(decoder, Decoder):
            decoder = Decoder(decoder, variant=variant, **options)
        elif variant or options:
            raise TypeError("a Decoder has its variant and its options already")
        self.decoder: Decoder = decoder
        self._core = _core.Generator(decoder._core)

    @property
    def tokens(self) -> list[int]:
        """A copy of the text."""
        return self._core.tokens()

    @property
    def statistics(self) -> Statistics:
        return Statistics(*self._core.statistics())

    def append(self, tokens: ArrayLike) -> Array:
        """Adds any number of tokens, and gives the logits of the one that would follow the text."""
        length = self._core.length()
        try:
            return self._core.append(widened(tokens))
        except BaseException:
            # Python may see Ctrl-C only once the work is done.
            if self._core.length() > length:
                self._core.rewind(length)
            raise

    def rewind(self, length: int) -> None:
        """Keeps only the first `length` tokens."""
        self._core.rewind(count_from(length, "length"))

    def set_tokens(self, tokens: ArrayLike) -> int:
        """Replaces the text, and runs nothing.

        Returns:
            How many tokens at its start are as they were. What the cache has of those is not
            computed again.
        """
        return self._core.set_tokens(widened(tokens))

    def set_encoder_output(self, output: ArrayLike, mask: ArrayLike | None = None) -> None:
        """Empties the text, and has later ones attend to `output`, of [1, length, width].

        `mask` has a 0 for each position that only pads it.
        """
        self._core.set_encoder_output(output, mask)

    def generate(
        self,
        prompt: ArrayLike | None = None,
        max_tokens: int | None = None,
        **choices: Unpack[Choices],
    ) -> list[int]:
        """Lengthens the text, and gives the new tokens.

        A `prompt` first replaces the text, as in `set_tokens`. It ends with a stop token, after
        `max_tokens`, or when the context is full. The keywords are the fields of `Sampling`, whose
        defaults are the decoder's.
        """
        sampling = self._sampling(choices)
        before = self._core.tokens()
        try:
            return self._core.generate(self._begin(prompt, max_tokens), compiled(sampling))
        except BaseException:
            self._core.set_tokens(before)
            raise

    def stream(
        self,
        prompt: ArrayLike | None = None,
        max_tokens: int | None = None,
        **choices: Unpack[Choices],
    ) -> Iterator[int]:
        """As `generate`, but gives each token as it comes.

        The loop may be left at any time. The text then ends with the last token that was given.
        """
        sampling = self._sampling(choices)
        core, stop_tokens = compiled(sampling), set(sampling.stop_tokens)
        before = self._core.tokens()
        given: list[int] = []
        start = before
        try:
            count = self._begin(prompt, max_tokens)
            start = self._core.tokens()
            while len(given) < count and not (given and given[-1] in stop_tokens):
                given.append(self._core.next(core))
                yield given[-1]
        except GeneratorExit:
            raise
        except BaseException:
            self._core.set_tokens(start + given if given else before)
            raise

    def cancel(self) -> None:
        """From any thread: makes the call under way, and later ones, raise `Cancelled`."""
        self._core.cancel()

    def resume(self) -> None:
        """Undoes `cancel`."""
        self._core.resume()

    def _sampling(self, choices: Choices) -> Sampling:
        for name in choices.keys() - Choices.__optional_keys__:
            raise TypeError(
                f"there is no keyword {name!r}; there are {', '.join(Choices.__annotations__)}"
            )
        return dataclasses.replace(self.decoder.sampling, **choices)

    def _begin(self, prompt: ArrayLike | None, max_tokens: int | None) -> int:
        """Gives the most tokens that may follow."""
        count = sys.maxsize if max_tokens is None else count_from(max_tokens, "max_tokens")
        if prompt is not None:
            self._core.set_tokens(widened(prompt))
        return min(count, (self.decoder.context_length or sys.maxsize) - self._core.length())


def compiled(sampling: Sampling) -> _core.Sampling:
    fields: dict[str, Any] = dict(vars(sampling))
    if sampling.seed is not None:
        fields["seed"] = operator.index(sampling.seed) % 2**64
    fields["top_k"] = min(count_from(sampling.top_k, "top_k"), 2**31 - 1)
    fields["drafts"] = bool(sampling.drafts)
    for name in ("banned_tokens", "stop_tokens"):
        fields[name] = list(fields[name])
    return _core.Sampling(**fields)
