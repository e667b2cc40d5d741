"""Chat templates. They come with a model, so they run in Jinja's sandbox."""

import datetime
import json
import re
from typing import Any, NoReturn

import jinja2
import jinja2.sandbox

from junco._errors import BadInput, InvalidModel


def refuse(message: str) -> NoReturn:
    raise jinja2.TemplateError(message)


def to_json(value: Any, ensure_ascii: bool = False, **options: Any) -> str:
    """Jinja's own filter escapes HTML."""
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


class Template:
    """With the settings and the functions that templates written for `transformers` expect."""

    def __init__(self, source: str) -> None:
        environment = jinja2.sandbox.ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        environment.filters["tojson"] = to_json
        environment.globals["raise_exception"] = refuse
        environment.globals["strftime_now"] = lambda form: datetime.datetime.now().strftime(form)
        # A block that only marks the assistant's words for training.
        source = re.sub(r"(\{%[-+]?\s*(?:end)?)generation(\s*[-+]?%\})", r"\1with\2", source)
        try:
            self._template = environment.from_string(source)
        except jinja2.TemplateSyntaxError as error:
            raise InvalidModel(f"the chat template, line {error.lineno}: {error}") from None

    def render(self, variables: dict[str, Any]) -> str:
        try:
            return self._template.render(variables)
        except jinja2.exceptions.SecurityError as error:
            raise InvalidModel(f"the chat template is not safe to run: {error}") from None
        except (jinja2.TemplateError, ArithmeticError, LookupError, TypeError, ValueError) as error:
            raise BadInput(f"the chat template refuses the messages: {error}") from None
