"""Small files that ask for much, and the flags that bound them."""

import resource
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import Port, feed, junco, refusal
from PIL import Image


def write_model(text):
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 21, "f": 1]> {text}')
    onnx.save(model, "model.onnx")
    return "model.onnx"


def refused(model, *flags):
    return junco("run", model, *flags, status=1, timeout=120).stderr


def doubling_calls(levels):
    """Each function calls the one before it twice."""
    header = '<domain: "f", opset_import: ["": 21, "f": 1]>'
    bodies = ["y = Neg(x)"] + [f"t = f.F{i}(x) y = f.F{i}(t)" for i in range(levels)]
    functions = " ".join(f"{header} F{i} (x) => (y) {{ {body} }}" for i, body in enumerate(bodies))
    main = f"x = Constant<value = float {{2}}>() y = f.F{levels}(x)"
    return write_model(f"g () => (float y) {{ {main} }} {functions}")


def test_functions_that_multiply_meet_the_limit_on_nodes():
    message = refused(doubling_calls(50), "--max-nodes", "1000")
    assert "limit of 1000 nodes; raise the option max_nodes (--max-nodes)" in message
    assert message.count("limit") == 1
    junco("run", doubling_calls(5), "--max-nodes", "1000")


def test_functions_meet_the_limit_on_nesting():
    assert "more than 64 deep" in refused(doubling_calls(70))


def test_a_function_that_calls_itself_gets_a_short_refusal():
    function = '<domain: "f", opset_import: ["f": 1]> F (x) => (y) { y = f.F(x) }'
    message = refused(write_model(f"g (float x) => (float y) {{ y = f.F(x) }} {function}"))
    assert "call themselves" in message
    assert len(message) < 300


def test_an_endless_loop_meets_the_timeout():
    model = write_model("""g () => (float y) {
        x = Constant<value = float {1}>()
        again = Constant<value = bool {1}>()
        y = Loop("", again, x) <body = b (int64 i, bool go, float a) => (bool on, float next) {
            on = Identity(go) next = Neg(a) }>
    }""")
    assert "timeout of 0.5 s" in refused(model, "--timeout", "0.5")


def ones(count):
    return write_model(f"""g () => (float y) {{
        shape = Constant<value = int64[1] {{{count}}}>()
        ones = ConstantOfShape<value = float[1] {{1}}>(shape)
        y = ReduceSum<keepdims = 0>(ones)
    }}""")


def test_a_vast_constant_meets_the_limit_on_memory():
    message = refused(ones(10**9), "--max-memory", "0.5G")
    assert "needs 3814 MiB of memory, and the limit is 512 MiB" in message
    junco("run", ones(1000), "--max-memory", "64k")


def test_the_default_follows_the_limit_on_addresses():
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))

    done = junco("run", ones(10**9), status=1, preexec_fn=limit)
    assert "the limit is 2048 MiB, all that this process may use" in done.stderr


@pytest.mark.parametrize("size", ["0", "-1", "lots", "5X", "1e30", "2Gigs", ""])
def test_a_size_must_be_one(size):
    assert "--max-memory" in junco("run", ones(1), "--max-memory", size, status=2).stderr


@pytest.mark.parametrize("name", ["x.png", "x.jpg", "x.bmp"])
def test_an_image_meets_the_limit_on_pixels(name):
    Image.new("RGB", (20, 10)).save(name)
    port = Port((1, 4, 4, 3), "uint8")
    message = refusal([port], "--input", name, "--max-pixels", "199")
    assert "20x10 is above the limit of 199 pixels; raise it with --max-pixels" in message
    feed(port, name, "--max-pixels", "200")


def test_an_archive_meets_the_limit_on_what_it_unpacks_to():
    np.savez_compressed("x.npz", np.zeros(10**5, "float32"))
    port = Port((10**5,))
    assert "--max-unpacked" in refusal([port], "--input", "x.npz", "--max-unpacked", "300K")
    feed(port, "x.npz", "--max-unpacked", "400K")


def test_an_archive_is_held_to_the_sizes_that_it_declares():
    with zipfile.ZipFile("x.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", bytes(0x123456))
    size, lie = (n.to_bytes(4, "little") for n in (0x123456, 100))
    Path("x.npz").write_bytes(Path("x.npz").read_bytes().replace(size, lie))
    assert "more than the 100 bytes that it declares" in refusal([Port((1,))], "--input", "x.npz")
