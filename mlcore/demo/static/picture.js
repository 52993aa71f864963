// The one renderer: panels, legends, drag handles and the read-out, for site and notebook alike.

const CONFIG = { staticPlot: true, typesetMath: false };
const GRID_COLOUR = "rgba(128,128,128,0.16)";
const GLYPHS = { square: "■□", diamond: "◆◇", triangle: "▲△", star: "★☆", x: "✕✕", cross: "✚✚" };

function element(parent, tag, className = "", properties = {}) {
  const child = Object.assign(document.createElement(tag), properties);
  if (className) child.className = className;
  return parent.appendChild(child);
}

// Piecewise-linear interpolation through increasing xs, held constant beyond the ends.
function interpolate(x, xs, ys) {
  const i = xs.findIndex((knot) => knot >= x);
  if (i <= 0) return i === 0 ? ys[0] : ys.at(-1);
  return ys[i - 1] + ((ys[i] - ys[i - 1]) * (x - xs[i - 1])) / (xs[i] - xs[i - 1]);
}

function legendEntry(legend, trace) {
  const entry = element(legend, "span");
  const key = element(entry, "i", "", { ariaHidden: "true" });
  const colour = [trace.marker?.color ?? trace.line?.color].flat()[0];
  if (colour !== "#222222") key.style.color = colour; // ink follows the page's text
  if (trace.fill || trace.type === "bar") {
    key.className = "mlcore-area";
    key.style.background = trace.fillcolor ?? "currentColor";
    if (trace.line?.width) key.style.outline = "1px solid";
  } else if (trace.mode === "markers") {
    const symbol = String(trace.marker?.symbol ?? "circle");
    key.textContent = (GLYPHS[symbol.split("-")[0]] ?? "●○")[Number(symbol.endsWith("-open"))];
  } else {
    key.className = "mlcore-line";
    key.style.borderTopStyle = { dash: "dashed", dot: "dotted" }[trace.line?.dash] ?? "solid";
  }
  key.style.opacity = Math.max(trace.opacity ?? 1, 0.45);
  entry.append(trace.name);
}

class PanelView {
  constructor(parent, spec) {
    this.spec = spec;
    const box = element(parent, "div", spec.wide ? "mlcore-panel mlcore-wide" : "mlcore-panel");
    element(box, "div", "mlcore-title", { textContent: spec.title });
    this.stage = element(box, "div", "mlcore-stage");
    this.stage.style.setProperty("--height", `${spec.height}px`);
    const ariaLabel = `${spec.title || "Plot"}: ${spec.y.title.text} against ${spec.x.title.text}`;
    // The axes never move, so they have a layer of their own and a redraw skips them.
    this.axes = element(this.stage, "div", "mlcore-axes", { ariaHidden: "true" });
    this.plot = element(this.stage, "div", "mlcore-plot", { role: "img", ariaLabel });
    this.legend = element(box, "div", "mlcore-legend");
  }

  // Margins are set here, not by Plotly, so that a redraw measures nothing.
  resize() {
    const { x, y, equal } = this.spec;
    const [width, height] = [this.stage.clientWidth, this.stage.clientHeight];
    const size = height > 480 ? 16 : 12;
    const longest = Math.max(4, ...(y.ticktext ?? []).map((text) => text.length));
    const margin = { l: size * (2.7 + 0.56 * longest), r: 14, t: 8, b: size * 3.6 };
    if (y.visible === false) margin.l = 14;
    if (x.visible === false) margin.b = 8;
    let [across, up] = [width - margin.l - margin.r, height - margin.t - margin.b];
    if (equal) {
      const ratio = Math.abs((x.range[1] - x.range[0]) / (y.range[1] - y.range[0]));
      const [spareX, spareY] = [Math.max(0, across - up * ratio), Math.max(0, up - across / ratio)];
      [margin.l, margin.r] = [margin.l + spareX / 2, margin.r + spareX / 2];
      [margin.t, margin.b] = [margin.t + spareY / 2, margin.b + spareY / 2];
      [across, up] = [across - spareX, up - spareY];
    }
    this.pixels = [[margin.l, margin.l + across], [margin.t + up, margin.t]];
    const axis = { gridcolor: GRID_COLOUR, linecolor: "#888", zeroline: false, ticks: "" };
    this.layout = {
      width, height, margin: { ...margin, autoexpand: false },
      xaxis: { ...axis, nticks: 7, ...x }, yaxis: { ...axis, nticks: 7, ...y },
      font: { size, color: "#222222", family: "system-ui, sans-serif" },
      paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
      showlegend: false, barmode: "overlay", hovermode: false,
    };
    this.drawn = null;
  }

  draw(Plotly, traces) {
    const content = JSON.stringify(traces);
    if (content === this.drawn || !this.layout.width) return;
    if (!this.drawn) Plotly.react(this.axes, [], structuredClone(this.layout), CONFIG);
    this.drawn = content;
    const bare = ({ type, range }) => ({ type, range: [...range], visible: false });
    const layout = { ...this.layout, xaxis: bare(this.spec.x), yaxis: bare(this.spec.y) };
    Plotly.react(this.plot, traces.map((trace) => standIn(trace, this)), layout, CONFIG);
    shapeStandIns(this.plot);
    const named = new Map(traces.filter((trace) => trace.name).map((t) => [t.name, t]));
    const legend = document.createElement("div");
    named.forEach((trace) => legendEntry(legend, trace));
    if (legend.innerHTML !== this.legend.innerHTML) this.legend.replaceChildren(...legend.children);
  }

  toPixel(direction, value) {
    const { range, type } = this.spec["xy"[direction]];
    const [from, to] = this.pixels[direction];
    const along = type === "log" ? Math.log10(value) : value;
    return from + ((to - from) * (along - range[0])) / (range[1] - range[0]);
  }

  toValue(direction, pixel) {
    const { range, type } = this.spec["xy"[direction]];
    const [from, to] = this.pixels[direction];
    const along = range[0] + ((range[1] - range[0]) * (pixel - from)) / (to - from);
    return type === "log" ? 10 ** along : along;
  }
}

// The handle's two sliders do the same job for a keyboard, so the ring is for pointers only.
class HandleView {
  constructor(panel, { dial, grids }, onDrag) {
    Object.assign(this, { panel, dial, grids, positions: grids.map((grid) => [...grid.keys()]) });
    this.ring = element(panel.stage, "div", "mlcore-handle", { title: "Drag me", hidden: true });
    this.ring.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      this.ring.setPointerCapture(event.pointerId);
    });
    this.ring.addEventListener("pointermove", (event) => {
      if (!this.ring.hasPointerCapture(event.pointerId)) return;
      const corner = panel.stage.getBoundingClientRect();
      const [across, up] = [event.clientX - corner.left, event.clientY - corner.top].map(
        (pixel, d) => interpolate(panel.toValue(d, pixel), grids[d], this.positions[d]),
      );
      onDrag({ [dial]: across, [dial + 1]: up });
    });
  }

  place(state) {
    ["left", "top"].forEach((side, d) => {
      const value = interpolate(state[this.dial + d], this.positions[d], this.grids[d]);
      this.ring.style[side] = `${this.panel.toPixel(d, value)}px`;
    });
    this.ring.hidden = false;
  }
}

class Picture {
  constructor(parent, spec, onDrag) {
    this.grid = element(parent, "div", "mlcore-panels");
    this.panels = spec.panels.map((panel) => new PanelView(this.grid, panel));
    this.handles = spec.handles.map((h) => new HandleView(this.panels[h.panel], h, onDrag));
    this.readout = element(parent, "output", "mlcore-readout");
    const observer = new ResizeObserver(() => this.resize());
    this.panels.forEach((panel) => observer.observe(panel.stage));
  }

  resize() {
    this.panels.forEach((panel) => panel.resize());
    if (this.shown) this.show(...this.shown);
  }

  show(Plotly, frame, state) {
    if (!this.shown) this.panels.forEach((panel) => panel.resize());
    this.shown = [Plotly, frame, state];
    // Plotly writes into the traces that it is given.
    const traces = structuredClone(frame.traces);
    this.panels.forEach((panel, i) => panel.draw(Plotly, traces.filter((t) => t.panel === i)));
    this.handles.forEach((handle) => handle.place(state));
    this.readout.classList.remove("mlcore-error");
    this.readout.textContent = frame.readout;
    this.grid.dataset.state = state.join();
  }

  showError(message) {
    this.shown = null;
    this.readout.classList.add("mlcore-error");
    this.readout.textContent = message;
  }
}
