"""The command `junco-chat`, which `python -m junco.chat` runs too."""

import argparse
import contextlib
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from junco._errors import BadInput, Error

if TYPE_CHECKING:
    from junco.text import Chat

__all__: list[str] = []

CHOICES = ("temperature", "top_k", "top_p", "repetition_penalty", "seed", "drafts")
KEYS = "Ctrl-C drops a reply, /clear starts anew, and Ctrl-D ends."


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="junco-chat",
        description=f"Talks with a language model. Each line of input is a message. {KEYS}",
        epilog="Sampling defaults to what the model's folder advises.",
    )
    add = parser.add_argument
    add("model", metavar="FOLDER_OR_REPO", help="a folder, or a repository on Hugging Face")
    add("--variant", default="", help="which of the folder's files, such as q4")
    add("--prompt", metavar="TEXT", help="answer this one message, and end")
    add("--system", metavar="TEXT", help="the message that comes before all others")
    add(
        "--tokenizer", metavar="FOLDER_OR_REPO", help="where tokenizer.json is, if not in the model"
    )
    add("--template", metavar="FILE", type=Path, help="a chat template in place of the model's")
    add("--threads", metavar="N", type=int, default=0, help="by default, one for each core")
    add("--max-tokens", metavar="N", type=int, help="for each reply")
    add("--temperature", metavar="X", type=float, help="0 takes the likeliest token")
    add("--top-k", metavar="N", type=int, help="keep so many of the likeliest tokens")
    add("--top-p", metavar="X", type=float, help="keep the likeliest tokens, up to this chance")
    add("--repetition-penalty", metavar="X", type=float, help="1 is none")
    add("--seed", metavar="N", type=int, help="makes the replies repeat")
    add("--no-drafts", dest="drafts", action="store_false", help="check no guesses ahead")
    return parser.parse_args()


def open_chat(arguments: argparse.Namespace) -> "Chat":
    from junco import text  # after the arguments, so that --help works without the extra

    folder = text.fetch(arguments.model, arguments.variant)
    template = text.read_text(arguments.template) if arguments.template else None
    tokenizer = None
    if arguments.tokenizer or arguments.template:
        tokenizer = text.Tokenizer(arguments.tokenizer or folder, template=template)
    return text.Chat(
        folder,
        system=arguments.system,
        variant=arguments.variant,
        tokenizer=tokenizer,
        threads=arguments.threads,
    )


def reply(chat: "Chat", message: str, arguments: argparse.Namespace) -> None:
    choices: dict[str, Any] = {key: x for key in CHOICES if (x := vars(arguments)[key]) is not None}
    for piece in chat.stream(message, arguments.max_tokens, **choices):
        # A model's words must not steer the terminal.
        print("".join(c for c in piece if c in "\n\t" or not is_control(c)), end="", flush=True)
    print(flush=True)
    print(f"[{chat.speed}]", file=sys.stderr)


def is_control(character: str) -> bool:
    return character < " " or "\x7f" <= character <= "\x9f"


def converse(chat: "Chat", arguments: argparse.Namespace) -> None:
    is_terminal, start = sys.stdin.isatty(), list(chat.messages)
    if is_terminal:
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401  # gives `input` its editing keys
        print(KEYS, file=sys.stderr)
    while True:
        try:
            message = input("> " if is_terminal else "").strip()
        except EOFError:
            return
        try:
            if message == "/clear":
                chat.messages = list(start)
            elif message:
                reply(chat, message, arguments)
        except (BadInput, KeyboardInterrupt) as error:
            if not is_terminal:
                raise
            print(f"\n[{str(error) or 'dropped'}]", file=sys.stderr)


def main() -> int:
    arguments = parse_arguments()
    try:
        chat = open_chat(arguments)
        if arguments.prompt is None:
            converse(chat, arguments)
        else:
            reply(chat, arguments.prompt, arguments)
    except (Error, ModuleNotFoundError, UnicodeError) as error:
        print(f"junco-chat: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return 130
    except BrokenPipeError:
        # Else Python would try to flush the stream again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0


if __name__ == "__main__":
    sys.exit(main())
