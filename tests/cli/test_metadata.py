"""Label files in their other forms, and what a TFLite file carries with it."""

import json
import pprint
import zipfile
from pathlib import Path

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from harness import Port, echo_model, junco, saved
from PIL import Image
from test_sound import recording

from tflite_models import options_of, packed

NAMES = ["0 stars", "it's, é", "c"]
BY_INDEX = dict(enumerate(NAMES))
SCORES = np.float32([[3, 2, 1]])


def names_in(output):
    return [line.split(maxsplit=2)[2] for line in output.splitlines()]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(NAMES),
        json.dumps(dict(reversed(BY_INDEX.items())), indent=2),
        json.dumps({i: [f"n0144076{i}", name] for i, name in BY_INDEX.items()}),
        json.dumps({"hidden_size": 8, "id2label": BY_INDEX}),
        json.dumps({name: i for i, name in BY_INDEX.items()}),
        pprint.pformat(BY_INDEX, width=20),
        "".join(f"n0144076{i} {name}\n" for i, name in BY_INDEX.items()),
        "index,name\n" + "".join(f"{i},{name}\n" for i, name in BY_INDEX.items()),
        repr(["0 stars", "it's, é", "c"]),
        'index,name\n0,0 stars\n1,"it\'s, é"\n2,c\n',
        '"index","name"\n"0","0 stars"\n"1","it\'s, é"\n"2","c"\n',
        '"","x"\n"1","0 stars"\n"2","it\'s, é"\n"3","c"\n',
        ',0\n0,0 stars\n1,"it\'s, é"\n2,c\n',
        '0\n0 stars\n"it\'s, é"\nc\n',
        '"label"\n"0 stars"\n"it\'s, é"\n"c"\n',
        '"0 stars",\n"it\'s, é",\n"c"\n',
        '0 stars,"it\'s, é",c\n',
        '0: "0 stars"\n1: "it\'s, é"\n2: "c"\n',
        'index,mid,display_name\n0,/m/a,0 stars\n1,/m/b,"it\'s, é"\n2,/m/c,c\n',
        'id,name\n0,"0\nstars"\n1,"it\'s, é"\n2,c\n',
        '0,0 stars,120\n1,"it\'s, é",7\n2,c,7\n',
        ',name,id\n0,c,2\n1,0 stars,0\n2,"it\'s, é",1\n',
        "Classes;\n;\nId;Class name\n1;0 stars\n2;it's, é\n3;c\n;\n",
        "name\tcolour\n0 stars\tred\nit's, é\tblue\nc\t\n",
    ],
)
def test_every_form_gives_the_same_names(text):
    Path("labels").write_text(text, "utf-8-sig")
    done = junco("run", echo_model(Port((1, 3))), "--input", saved(SCORES), "--labels", "labels")
    assert names_in(done.stdout) == NAMES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('["a",\n "b" "c"]', "line 2, column"),
        ('["a", 1, "c"]', "entry 1: expected a name, found number"),
        ('{"a": "b"}', 'expected an index, found the key "a"'),
        ('["a", "b"]', "expected 3 labels"),
    ],
)
def test_bad_json_labels(text, message):
    Path("labels").write_text(text)
    flags = ["--input", saved(SCORES), "--labels", "labels"]
    assert message in junco("run", echo_model(Port((1, 3))), *flags, status=1).stderr


def add(builder, value):
    """A dict is a table, from field ids to values. A tuple is a number and its type."""
    if isinstance(value, str):
        return builder.CreateString(value)
    if isinstance(value, np.ndarray):
        return builder.CreateNumpyVector(value)
    if isinstance(value, list):
        items = [add(builder, item) for item in value]
        builder.StartVector(4, len(items), 4)
        for item in reversed(items):
            builder.PrependUOffsetTRelative(item)
        return builder.EndVector()
    fields = {
        id_: item if isinstance(item, tuple) else (add(builder, item), "UOffsetTRelative")
        for id_, item in value.items()
    }
    builder.StartObject(max(fields, default=0) + 1)
    for id_, (number, kind) in fields.items():
        getattr(builder, f"Prepend{kind}Slot")(id_, number, 0)
    return builder.EndObject()


def with_metadata(port, of_input=None, label_kind=None, damage=0):
    builder = flatbuffers.Builder()
    of_output = {6: [{0: "names.txt", 2: (label_kind, "Int8")}]} if label_kind else {}
    builder.Finish(add(builder, {3: [{2: [of_input or {}], 3: [of_output]}]}), b"M001")
    metadata = np.frombuffer(builder.Output(), "u1")

    path = Path(echo_model(port))
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes())
    model.buffers.append(options_of("Buffer", data=metadata[: len(metadata) - damage]))
    model.metadata = [options_of("Metadata", name="TFLITE_METADATA", buffer=1)]
    path.write_bytes(packed(model))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("names.txt", "\r\n".join(NAMES))
    return path


def test_labels_come_from_the_model_unless_a_file_is_given():
    command = ["run", with_metadata(Port((1, 3)), label_kind=2), "--input", saved(SCORES)]
    assert names_in(junco(*command).stdout) == NAMES
    Path("labels").write_text("x\ny\nz")
    assert names_in(junco(*command, "--labels", "labels").stdout) == ["x", "y", "z"]


def test_a_detectors_classes_are_named():
    model = with_metadata(Port((1, 3)), label_kind=3)
    output = junco("run", model, "--input", saved(np.float32([2, 0, 9]))).stdout
    assert 'classes "c", "0 stars", ""' in output


@pytest.mark.parametrize(("flags", "expected"), [([], [45, 40, 35]), (["--std", "4"], [25] * 3)])
def test_normalization_comes_from_the_model_unless_flags_give_it(flags, expected):
    scaling = {0: np.float32([10, 20, 30]), 1: np.float32([2])}
    model = with_metadata(Port((1, 1, 1, 3)), {4: [{0: (1, "Uint8"), 1: scaling}]})
    Image.new("RGB", (2, 2), (100, 100, 100)).save("grey.png")
    done = junco("run", model, "--input", "grey.png", *flags)
    assert [float(word) for word in done.stdout.split()[-3:]] == pytest.approx(expected)
    assert ("from the model's metadata" in done.stderr) == (not flags)


def test_the_sample_rate_comes_from_the_model():
    model = with_metadata(Port((-1,)), {3: {0: (4, "Uint8"), 1: {0: (8000, "Uint32")}}})
    assert "float32[50]" in junco("run", model, "--input", recording(np.zeros(100))).stdout


@pytest.mark.parametrize(
    ("shape", "damage", "notice"), [((3,), 20, "metadata is left out"), ((1,), 0, "expected 1")]
)
def test_metadata_is_never_required(shape, damage, notice):
    model = with_metadata(Port(shape), label_kind=2, damage=damage)
    done = junco("run", model, "--input", saved(np.ones(shape, "float32")))
    assert done.stdout.startswith("x: float32")
    assert notice in done.stderr
