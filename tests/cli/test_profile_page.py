"""`junco profile --html`, in headless Chromium."""

import json
import subprocess
from pathlib import Path
from urllib.parse import unquote

import onnx
import pytest
from harness import junco, onnx_model

from onnx_models import model_of
from running import seeded

pytestmark = pytest.mark.integration

DEMO = Path(__file__).parents[2] / "examples" / "demo" / "shapes_int8.tflite"
PROBE = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const column = i => all("tbody tr").map(row => row.cells[i].textContent);
const seen = { nodes: column(8), slices: all("#timeline rect").length };
seen.firstRuns = all("#first-runs")[0].textContent;
seen.scripts = all("script").length;
seen.dots = all("#roofline circle").map(dot => [dot.cx.baseVal.value, dot.cy.baseVal.value]);
seen.roofs = all("#roofline .roof").map(roof => roof.getTotalLength());
for (const order of ["descending", "ascending"]) {
  all("th button")[1].click();
  seen[order] = column(1).map(Number);
}
document.body.textContent = "SEEN" + encodeURIComponent(JSON.stringify(seen)) + "SEEN";
</script>"""


def browse(model, *flags):
    """The profile as JSON, and what a script finds on its page."""
    done = junco("profile", model, *flags, "--seconds", "0.01", "--json", "--html", "page.html")
    page = Path("page.html").resolve()
    assert "://" not in page.read_text()
    page.write_text(page.read_text() + PROBE)
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]
    flags = [
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        f"--user-data-dir={page.parent / 'user'}",
    ]
    command = ["chromium", *flags, *offline, "--dump-dom", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    return json.loads(done.stdout), json.loads(unquote(dom.split("SEEN")[1]))


def test_the_page_shows_every_step_and_sorts_them():
    profile, seen = browse(DEMO)
    assert seen["nodes"] == [step["nodes"] for step in profile["steps"]]
    assert seen["slices"] == len(profile["steps"])
    assert len(seen["dots"]) == sum(step["integer_products"] > 0 for step in profile["steps"])
    assert all(60 <= x <= 1180 and 25 <= y <= 335 for x, y in seen["dots"])
    assert [length > 100 for length in seen["roofs"]] == [True, True]
    assert seen["ascending"] == sorted(seen["ascending"]) == seen["descending"][::-1]
    assert seen["ascending"][0] < seen["ascending"][-1]


def test_the_page_shows_binding():
    model = onnx_model("g (float[n] x) => (float[n] y) { y = Softmax(x) }")
    _, seen = browse(model, "--shape", "n=2..60")
    assert seen["slices"] > 59 + 32
    assert "the medians of 58" in seen["firstRuns"]


def test_a_name_stays_text_on_a_page_without_products():
    name = "</script><script>alert(1)</script><img src=x><!--"
    model = onnx.load_from_string(model_of("y = Softmax(x)", {"x": seeded((4,))}))
    model.graph.node[0].name = name
    onnx.save(model, "model.onnx")
    _, seen = browse("model.onnx")
    assert (seen["nodes"], seen["scripts"], seen["dots"]) == ([f'softmax "{name}"'], 3, [])
