"""The scripts and styles that draw a demo. The site and the notebook share them."""

from importlib.resources import files
from pathlib import Path

STATIC = Path(__file__).parent / "static"
STYLE = STATIC / "demo.css"


def script(host: str) -> str:
    """Return the renderer followed by its host: "site" or "widget"."""
    parts = (STATIC / f"{name}.js" for name in ("unpack", "merge", "picture", host))
    return "\n".join(part.read_text(encoding="utf-8") for part in parts)


def plotly_script() -> bytes:
    """Return `plotly.min.js` from Plotly's Python package."""
    return (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
