"""junco.text and junco-chat. Hugging Face is a folder here."""

import fnmatch
import re
import shutil
import subprocess
import sys

import huggingface_hub
import pytest

import junco
from decoders import CONTEXT, END, VOCABULARY, write_chat_folder, write_folder
from junco.text import Chat, Tokenizer, fetch

HELLO = [{"role": "user", "content": "Hello"}]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_chat_folder(tmp_path_factory.mktemp("chat"))


def test_a_stream_gives_whole_characters(folder):
    tokenizer = Tokenizer(folder)
    tokens = tokenizer.encode("aé鳥🐦<end>z")
    assert len(tokens) == 1 + 2 + 3 + 4 + 1 + 1
    assert list(tokenizer.stream(tokens)) == ["a", "é", "鳥", "🐦", "z"]
    assert tokenizer.decode(tokens) == "aé鳥🐦z"
    assert list(tokenizer.stream(tokens[:5])) == ["a", "é"]
    assert list(tokenizer.stream([tokens[0], tokenizer.token("Ã©Ã")])) == ["a", "é"]
    with pytest.raises(junco.BadInput, match="expected Unicode text"):
        tokenizer.encode("\ud800")


def test_templates_come_from_each_of_their_places(folder, tmp_path):
    expected = "<user>Hello<end>\n<assistant>"
    assert Tokenizer(folder / "onnx/model_q4.onnx").render(HELLO) == expected
    shutil.copy(folder / "tokenizer.json", tmp_path)
    with pytest.raises(junco.InvalidModel, match="there is no chat template"):
        Tokenizer(tmp_path).render(HELLO)
    named = [{"name": "tool_use", "template": "no"}, {"name": "default", "template": "first"}]
    for name, content, text in [
        ("tokenizer_config.json", {"chat_template": named}, "first"),
        ("chat_template.json", {"chat_template": "second"}, "second"),
        ("chat_template.jinja", b"{{ more | tojson }}", '["<é>"]'),
    ]:
        tokenizer = Tokenizer(write_folder(tmp_path, {name: content}))
        assert tokenizer.render(HELLO, more=["<é>"]) == text
    assert Tokenizer(tmp_path, template="{{ strftime_now('%Y') }}").render(HELLO).isdigit()


@pytest.mark.parametrize(
    ("template", "error", "message"),
    [
        ("{{ messages.__class__.__name__ }}", junco.InvalidModel, "not safe to run"),
        ("{{ messages.append(1) }}", junco.InvalidModel, "not safe to run"),
        ("\n{% if %}", junco.InvalidModel, "the chat template, line 2"),
        ("{{ raise_exception('be brief') }}", junco.BadInput, "refuses the messages: be brief"),
    ],
)
def test_a_bad_template_says_why(folder, template, error, message):
    with pytest.raises(error, match=message):
        Tokenizer(folder, template=template).render(HELLO)


def test_bad_tokenizer_files_are_named(folder, tmp_path):
    with pytest.raises(junco.FileError, match=r"tokenizer\.json: cannot read"):
        Tokenizer(tmp_path)
    with pytest.raises(junco.InvalidModel, match=r"tokenizer\.json: "):
        Tokenizer(write_folder(tmp_path, {"tokenizer.json": b"{"}))
    shutil.copy(folder / "tokenizer.json", tmp_path)
    with pytest.raises(junco.InvalidModel, match=r"tokenizer_config\.json: expected JSON"):
        Tokenizer(write_folder(tmp_path, {"tokenizer_config.json": b"{"}))


def test_a_chat_keeps_its_turns_and_its_cache(folder):
    chat = Chat(folder, system="Be brief.", threads=1)
    first = chat("Hello", 10, stop_tokens=())
    prompt = chat.tokenizer.encode("<system>Be brief.<end>\n<user>Hello<end>\n<assistant>")
    tokens = junco.Generator(chat.generator.decoder).generate(prompt, 10, stop_tokens=())
    assert first == chat.tokenizer.decode(tokens).rstrip("\ufffd")
    assert (chat.speed.prompt_tokens, chat.speed.reply_tokens) == (len(prompt), 10)
    second = "".join(chat.stream("More", 10))
    assert [x["content"] for x in chat.messages] == ["Be brief.", "Hello", first, "More", second]
    known = len(chat.generator.tokens) - chat.speed.reply_tokens - chat.speed.prompt_tokens
    assert known >= len(prompt)
    other = Chat(chat.generator.decoder, tokenizer=chat.tokenizer, system="Be brief.")
    assert other("Hello", 10, stop_tokens=()) == first


@pytest.mark.parametrize("end", [0, END])
def test_a_reply_ends_with_the_tokenizers_or_the_models_token(folder, end):
    chat = Chat(folder)
    assert chat("Hello", banned_tokens=set(range(VOCABULARY)) - {end}) == ""
    assert chat.speed.reply_tokens == 1


def test_a_turn_that_does_not_end_is_not_kept(folder):
    chat = Chat(folder)
    with pytest.raises(junco.BadInput, match="longer than the model's context"):
        chat("x" * CONTEXT)
    with pytest.raises(junco.BadInput, match="fills the model's context"):
        chat("x" * (CONTEXT - 19))
    with pytest.raises(junco.BadInput, match="expected a message of text"):
        chat(None)
    next(chat.stream("Hello", banned_tokens=range(258)))
    assert chat.messages == []


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """The repository's list of paths. Each download makes empty files."""
    paths = []

    def download(repository, allow_patterns):
        for pattern in allow_patterns:
            write_folder(tmp_path, dict.fromkeys(fnmatch.filter(paths, pattern), b""))
        return str(tmp_path)

    def list_files(repository):
        if not paths:
            raise ConnectionError("offline")
        return paths

    def from_cache(repository, name):
        return str(tmp_path / name) if (tmp_path / name).exists() else None

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", list_files)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", from_cache)
    return paths


@pytest.mark.parametrize(
    ("name", "variant", "wanted", "others"),
    [
        (
            "owner/model",
            "q4",
            "onnx/model_q4.onnx onnx/model_q4.onnx_data onnx/model_q4.onnx_data_1 tokenizer.json",
            "onnx/model.onnx onnx/model_q4f16.onnx model.safetensors onnx/model.onnx_data",
        ),
        (
            "owner/model",
            "",
            "onnx/decoder_model_merged.onnx onnx/encoder_model.onnx config.json",
            "onnx/decoder_model.onnx onnx/decoder_with_past_model.onnx onnx/encoder_model_q4.onnx",
        ),
        (
            "owner/model/cpu/int4",
            "",
            "cpu/int4/m.onnx cpu/int4/m.onnx.data cpu/int4/genai_config.json",
            "gpu/m.onnx config.json",
        ),
        ("owner/model", "q8", "tiny_q8_ekv9.tflite config.json", "tiny_f32_ekv9.tflite"),
    ],
)
def test_only_the_variants_files_are_fetched(hub, tmp_path, name, variant, wanted, others):
    hub += f"{others} {wanted}".split()
    folder = fetch(name, variant)
    assert folder == tmp_path / name.removeprefix("owner/model").lstrip("/")
    fetched = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()}
    assert fetched == set(wanted.split())
    hub.clear()
    assert fetch(name, variant) == folder


def test_what_cannot_be_fetched_says_why(hub):
    with pytest.raises(junco.FileError, match=r"owner/model: .* does not give it: offline"):
        fetch("owner/model")
    with pytest.raises(junco.FileError, match="no such folder, and it is no repository's name"):
        fetch("./owner/model")
    hub.append("model.safetensors")
    with pytest.raises(junco.InvalidModel, match="owner/model: not a decoder"):
        fetch("owner/model")


def junco_chat(*arguments, lines=""):
    command = [sys.executable, "-X", "utf8", "-m", "junco.chat", *map(str, arguments)]
    return subprocess.run(command, input=lines, capture_output=True, encoding="utf-8", timeout=120)


def test_the_command_holds_a_conversation(folder):
    flags = ["--max-tokens", 9, "--temperature", 1, "--seed", 4, "--system", "Be brief."]
    done = junco_chat(folder, *flags, lines="Hello\n\nMore\n/clear\nHello\n")
    chat = Chat(folder, system="Be brief.")
    first, second = (chat(message, 9, temperature=1, seed=4) for message in ("Hello", "More"))
    expected = re.sub(r"[\0-\x08\x0b-\x1f\x7f-\x9f]", "", f"{first}\n{second}\n{first}\n")
    assert (done.returncode, done.stdout) == (0, expected)
    speed = r"\[\d+ tokens read in [\d.]+ s, 9 written at [\d.]+ tokens/s\]\n"
    assert re.fullmatch(speed * 3, done.stderr)


def test_the_command_reports_errors(folder, tmp_path):
    for arguments, message in [
        ([tmp_path], "not a decoder"),
        ([folder, "--prompt", "x" * CONTEXT], "longer than the model's context"),
        ([folder, "--template", tmp_path / "gone"], "gone: cannot read"),
    ]:
        done = junco_chat(*arguments)
        assert (done.returncode, done.stdout) == (1, "")
        assert re.fullmatch(f"junco-chat: .*{message}.*\n", done.stderr)
