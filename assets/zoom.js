// The mouse on a chart: a drag sets the window, a double click clears it, and a click picks a panel.
// Plotly's own drag would draw the old points twice more before the new ones were even asked for.
(() => {
  const SHORTEST_DRAG = 6;
  let dragged = false;

  /** The plot area under the mouse, in a chart that follows the window. */
  function areaOf({ target }) {
    const chart = target.matches?.(".nsewdrag") && target.closest("[data-zoom=true]");
    if (!chart) return null;
    const [, x, y] = target.dataset.subplot.match(/x(\d*)y(\d*)/);
    const plot = target.closest(".js-plotly-plot");
    const { type, range } = plot.layout[`xaxis${x}`];
    return type === "date" ? { chart, plot, range, yaxis: `y${y}`, box: target.getBoundingClientRect() } : null;
  }

  function drag(down) {
    const area = down.button === 0 && areaOf(down);
    if (!area) return;
    down.stopPropagation();
    down.preventDefault();
    dragged = false;
    const { box, plot } = area;
    const brush = Object.assign(document.createElement("div"), { className: "brush" });
    const ends = ({ clientX }) => [down.clientX, Math.min(Math.max(clientX, box.left), box.right)].sort((a, b) => a - b);
    const listening = new AbortController();

    // Plotly's cursor is put away during a drag, or it would be drawn at each move and again with the new points.
    function move(event) {
      event.stopPropagation();
      down.target.dispatchEvent(new MouseEvent("mouseout"));
      const [left, right] = ends(event);
      const { top, height } = plot.getBoundingClientRect();
      brush.style.cssText = `left: ${left}px; width: ${right - left}px; top: ${top}px; height: ${height}px`;
      document.body.append(brush);
    }

    function release(event) {
      listening.abort();
      brush.remove();
      const [left, right] = ends(event);
      dragged = right - left >= SHORTEST_DRAG;
      if (!dragged) return;
      const [first, last] = area.range.map(gicast.address.milliseconds);
      const time = (x) => first + ((last - first) * (x - box.left)) / box.width;
      gicast.address.set(gicast.address.windowBetween(time(left), time(right)));
    }

    addEventListener("mousemove", move, { capture: true, signal: listening.signal });
    addEventListener("mouseup", release, { signal: listening.signal });
  }

  function pick(event) {
    const area = !dragged && areaOf(event);
    const key = area?.chart?.dataset.click;
    if (!key) return;
    document.getElementById(`${area.chart.closest(".card").id}-${key}`).scrollIntoView({ block: "center" });
    gicast.address.set({ [key]: area.plot.data.find((trace) => trace.yaxis === area.yaxis).meta });
  }

  // One answer brings every figure of the new window. Those out of sight wait until the others have been painted.
  const { react } = Plotly;
  Plotly.react = async (plot, ...figure) => {
    const { top, bottom } = plot.getBoundingClientRect();
    if (plot.data && (bottom < 0 || top > innerHeight)) {
      await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
    }
    return react(plot, ...figure);
  };

  // A single click waits a moment, because it may be the first half of a double one.
  let clicked;
  addEventListener("mousedown", drag, true);
  addEventListener("click", (event) => {
    clearTimeout(clicked);
    if (event.detail < 2) clicked = setTimeout(pick, 250, event);
    else if (areaOf(event)) gicast.address.set({ start: null, end: null });
  });
})();
