"""A crowded trace is drawn as one path, and must look as Plotly itself would draw it."""

import io
import json

import numpy as np
import pytest
from matplotlib.image import imread

from mlcore.colours import BLUE, ORANGE
from mlcore.demo import assets, line, points, segments

SPOTS = np.random.default_rng(0).uniform(0.5, 11, (60, 2))  # some fall outside the axes
CROWDS = {
    "circles": points(*SPOTS.T, colour=BLUE, size=9, opacity=0.8),
    "squares": points(*SPOTS.T, colour=BLUE, size=9, symbol="square"),
    "segments": segments(SPOTS, SPOTS + 0.4, colour=BLUE, width=5),
}
CURVE = line([2, 5, 9], [3, 8, 3], colour=ORANGE, width=12)

DRAW = """([frames, type]) => {
    document.body.replaceChildren();
    const axis = { type, range: type === "log" ? [0, 1] : [1, 10], title: { text: "" } };
    const panel = new PanelView(document.body, { title: "", height: 300, x: axis, y: axis });
    panel.resize();
    frames.forEach((traces) => panel.draw(Plotly, traces));
}"""


@pytest.fixture(scope="module")
def page(browser):
    page = browser.new_page(viewport={"width": 500, "height": 400})
    page.add_style_tag(path=assets.STYLE)
    page.add_script_tag(content=assets.plotly_script().decode())
    for name in ("merge.js", "picture.js"):
        page.add_script_tag(path=assets.STATIC / name)
    yield page
    page.close()


def draw(page, frames, axis_type):
    """Return the last frame's pixels, and the number of elements that draw its traces."""
    text = json.dumps(frames, default=np.ndarray.tolist).replace("NaN", "null")
    page.evaluate(DRAW, [json.loads(text), axis_type])
    pixels = imread(io.BytesIO(page.locator(".mlcore-stage").screenshot()))
    return pixels, page.locator(".scatterlayer path").count()


def differing(a, b):
    return np.sum(np.abs(a - b).max(axis=2) > 0.4)


@pytest.mark.parametrize("axis_type", ["linear", "log"])
@pytest.mark.parametrize("kind", CROWDS)
def test_one_path_looks_like_plotlys_many(page, kind, axis_type):
    crowd = CROWDS[kind]
    left_to_plotly = crowd | {"hoverinfo": "skip"}  # any further setting rules out merging
    expected, many = draw(page, [[CURVE, left_to_plotly]], axis_type)
    found, few = draw(page, [[crowd, CURVE], [CURVE, crowd]], axis_type)  # the two swap elements
    assert few == 2 and many > 30
    assert differing(found, expected) < 10
    assert differing(found, draw(page, [[CURVE]], axis_type)[0]) > 1000


def test_a_trace_without_x_is_left_to_plotly(page):
    numbered = {key: value for key, value in CURVE.items() if key != "x"}
    expected, _ = draw(page, [[CURVE | {"x": [0, 1, 2]}]], "linear")
    assert differing(draw(page, [[numbered]], "linear")[0], expected) == 0
