// Plotly makes an SVG element for every marker and every piece of a broken line, and a redraw pays
// for each. A crowded trace in one style is instead drawn as a single path: Plotly styles a
// stand-in line, which is then given the trace's shape. A marker is a dot with a wide line cap.

const CROWD = 12; // elements
const FAR = 1e5; // pixels; browsers draw paths that reach further than this unreliably
const CAPS = { circle: "round", square: "square" };
const MERGEABLE = ["type", "x", "y", "name", "mode", "panel", "opacity", "line", "marker"];

const hasOnly = (object, keys) => Object.keys(object).every((key) => keys.includes(key));
const isSolid = (colour) => typeof colour === "string" && /^#[0-9a-f]{6}$/i.test(colour);

// Return the line and cap that draw this trace as one path, or nothing if it cannot or need not be.
function mergedStyle(trace) {
  const { mode, marker, line, x, y } = trace;
  if (trace.type !== "scatter" || !x || !y || !hasOnly(trace, MERGEABLE)) return;
  if (mode === "lines" && line && isSolid(line.color)) {
    const pieces = x.filter((value) => value === null).length;
    if (pieces > CROWD && hasOnly(line, ["color", "width", "dash", "simplify"])) {
      return { line, cap: "butt" };
    }
  }
  if (mode === "markers" && marker && x.length > CROWD && isSolid(marker.color)) {
    const { color, size, symbol, opacity } = marker;
    const plain = hasOnly(marker, ["color", "size", "symbol", "opacity", "line"]);
    if (plain && opacity === 1 && !marker.line?.width && Number.isFinite(size) && CAPS[symbol]) {
      return { line: { color, width: size }, cap: CAPS[symbol], dots: true };
    }
  }
}

// Return the trace to give Plotly. A stand-in crosses the panel, and holds the real trace in `meta`.
function standIn(trace, panel) {
  const style = mergedStyle(trace);
  const isNear = (value, d) => value === null || Math.abs(panel.toPixel(d, value)) < FAR;
  if (!style || ![trace.x, trace.y].every((all, d) => all.every((v) => isNear(v, d)))) return trace;
  const [x, y] = panel.pixels.map((ends, d) => ends.map((pixel) => panel.toValue(d, pixel)));
  const meta = { x: trace.x, y: trace.y, cap: style.cap, dots: style.dots };
  return { type: "scatter", mode: "lines", x, y, line: style.line, opacity: trace.opacity, meta };
}

// Give each stand-in its real shape. Plotly reuses elements, so the others' caps are cleared.
function shapeStandIns(plot) {
  const { xaxis, yaxis } = plot._fullLayout;
  for (const group of plot.querySelectorAll(".scatterlayer .trace")) {
    const { x, y, cap, dots } = group.__data__[0].trace.meta ?? {};
    const path = group.querySelector(".js-line");
    if (!path) continue;
    path.style.strokeLinecap = cap ?? "";
    if (!cap) continue;
    let [shape, joined] = ["", false];
    x.forEach((_, i) => {
      const [across, up] = [xaxis.c2p(x[i] ?? NaN), yaxis.c2p(y[i] ?? NaN)];
      const shown = Number.isFinite(across + up);
      if (shown) shape += dots ? `M${across},${up}h0.01` : `${joined ? "L" : "M"}${across},${up}`;
      joined = shown;
    });
    path.setAttribute("d", shape);
  }
}
