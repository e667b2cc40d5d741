from pathlib import Path

import numpy as np
import pytest

import junco
from onnx_models import model_of

EXAMPLE = Path(junco.__file__).parents[2] / "examples" / "Junco_Example_backend.so"


def test_a_plugin_becomes_a_backend(tmp_path):
    assert junco.load_plugin(EXAMPLE) == junco.load_plugin(str(EXAMPLE)) == "example"
    assert junco.backend_names().count("example") == 1
    x = np.array([[1, -2], [3, 4]], "float32")
    path = tmp_path / "model.onnx"
    path.write_bytes(model_of("a = MatMul(x, x)\ny = Relu(a)", {"x": x}))
    model = junco.load(path, backends=["example"], strict=True)
    np.testing.assert_array_equal(model(x), np.maximum(x @ x, 0))


def test_what_is_no_plugin_is_refused(tmp_path):
    with pytest.raises(junco.FileError, match="cannot load the plug-in"):
        junco.load_plugin(tmp_path / "absent.so")
    with pytest.raises(junco.BadInput, match="does not export junco_plugin_entry"):
        junco.load_plugin(junco._core.__file__)
