// The picture of one moment. It is given only rows that were known by the clock.

import { date, fixed, percent, timeOfDay } from "./format.mjs";
import { Panel, fitted, rectangle } from "./panel.mjs";
import { textWidth } from "./pens.mjs";

const AXIS = 52;
const HEADING = 24;
const LEGEND_LINE = 17;
const TIME_AXIS = 20;
const PROBABILITY_HEIGHT = 64;
const STRIP = { least: 26, most: 54, together: 230, apart: 12, axis: 80, beside: 26 };

function aheadOf({ horizons, span }) {
  return Math.max(horizons.at(-1).ahead * 1.08, span * 0.06);
}

function legend(pen, theme, moment, width) {
  const { models, lookAhead, alerts } = moment.setup;
  const keys = [{ label: "Observed", colour: theme.ink }, ...models.filter((model) => model.drawn)];
  const banded = !lookAhead && models.find((model) => model.banded);
  const band = banded && (banded.drawn ? "80% interval" : `80% interval of ${banded.label}`);
  if (band) keys.push({ label: band, colour: banded.colour, area: true });
  const decomposed = models.find((model) => model.decomposed && !model.drawn);
  if (decomposed) keys.push({ ...decomposed, label: `Modes of ${decomposed.label}` });
  if (alerts) keys.push({ label: `Alert level, ±${alerts.level} A`, colour: alerts.colour, width: 1, dash: [5, 4] });
  let [x, y] = [AXIS, 12];
  for (const { label, colour, area, ...line } of keys) {
    const length = 20 + textWidth(label);
    if (x + length > width) [x, y] = [AXIS, y + LEGEND_LINE];
    if (area) pen.shape([rectangle(x, y - 9, 15, 10)], { fill: colour, opacity: 0.25 });
    else pen.shape([[x, y - 4, x + 15, y - 4]], { stroke: colour, width: line.width ?? 2, dash: line.dash });
    pen.text(label, x + 20, y, { fill: theme.ink });
    x += length + 16;
  }
  return y + 4;
}

function currentPanel(scene, box, moment, { ahead, label, forecasts }) {
  const { setup, current } = moment;
  const { theme } = scene;
  const readings = current.column("value");
  const drawn = setup.models.filter((model) => model.drawn);
  const lines = drawn.map(({ name }) => forecasts.column(`${name}.forecast`));
  const banded = setup.models.find((model) => model.banded);
  const [lower, upper] = ["lower", "upper"].map((edge) => forecasts.column(`${banded.name}.${edge}`));
  const panel = new Panel(scene, box, fitted([readings, ...lines, lower, upper], box.height / 40));
  panel.frame(() => {
    panel.band(forecasts, lower, upper, ahead, { fill: banded.colour, opacity: 0.2, name: `${label}: interval` });
    for (const level of setup.alerts ? [setup.alerts.level, -setup.alerts.level] : []) {
      panel.level(level, { stroke: setup.alerts.colour });
    }
    drawn.forEach((model, n) => {
      panel.line(forecasts, lines[n], { stroke: model.colour, dot: 6, name: `${label}: ${model.label}` }, ahead);
    });
    panel.line(current, readings, { stroke: theme.ink, width: 1.3, dot: 7, name: `${label}: reading` });
  });
  const latest = moment.stale ? "No reading is arriving" : `Latest reading ${fixed(current.latest("value"), 2)} A`;
  panel.heading(`GIC (A), with forecasts ${label} ahead`, latest, moment.stale ? theme.warning : theme.muted);
  return panel;
}

function probabilityPanel(scene, box, moment) {
  const { level, raiseAt, colour } = moment.setup.alerts;
  const { states } = moment.alerts;
  const { pen, theme, clock } = scene;
  const panel = new Panel(scene, box, { low: 0, high: 1, step: 0.5 });
  panel.frame(() => {
    const [times, alert, spans] = [states.column("time"), states.column("alert"), []];
    for (let row = 0, raised = 0; row < times.length; row++) {
      if (!alert[row - 1]) raised = panel.x(times[row]);
      if (!alert[row] || alert[row + 1]) continue;
      spans.push(rectangle(raised, box.y, panel.x(times[row + 1] ?? clock) - raised, box.height));
    }
    pen.shape(spans, { fill: colour, opacity: 0.16, name: "alert" });
    panel.level(raiseAt, { stroke: theme.rule });
    panel.line(states, states.column("probability"), { stroke: theme.accent, width: 1.3, dot: 6, name: "probability" });
  }, percent);
  const { words, tone } = moment.alerts.state;
  panel.heading(`Chance of passing ${level} A in the next 10 min`, words, theme[tone] ?? theme.muted);
  return panel;
}

function modeStrips({ modes, setup }) {
  if (!modes) return [];
  const { colour } = setup.models.find((model) => model.decomposed);
  const names = modes.names.filter((name) => name.endsWith(".forecast")).map((name) => name.split(".")[0]);
  return names.map((name) => ({
    title: "Modes (A)",
    remark: setup.lookAhead ? "whole record: uses look-ahead" : `and forecasts ${setup.horizons[0].label} ahead`,
    warns: Boolean(setup.lookAhead),
    label: name.replace("imf", "IMF ").replace("residual", "Resid."),
    rows: modes,
    values: modes.column(`${name}.persistence`),
    forecast: modes.column(`${name}.forecast`),
    colour,
  }));
}

function fieldStrips({ fields }) {
  const about = { title: "Magnetic field (nT)", remark: "each mean at its interval's end" };
  return fields.map(({ label, rows }) => ({ ...about, label, rows, values: rows.column("value"), forecast: [] }));
}

// Modes on the left and the field on the right. One of them alone takes both columns.
function stripColumns(moment) {
  const groups = [modeStrips(moment), fieldStrips(moment)].filter((group) => group.length);
  const half = Math.ceil(groups[0]?.length / 2);
  return groups.length === 1 && half > 1 ? [groups[0].slice(0, half), groups[0].slice(half)] : groups;
}

function strips(scene, moment, top, width) {
  const columns = stripColumns(moment);
  if (!columns.length) return top;
  const { pen, theme } = scene;
  const most = Math.max(...columns.map((column) => column.length));
  const total = most * (Math.min(Math.max(STRIP.together / most, STRIP.least), STRIP.most) + STRIP.apart);
  const across = (width + STRIP.beside) / columns.length;
  columns.forEach((column, place) => {
    const pitch = Math.min(total / column.length, 2 * STRIP.most);
    column.forEach(({ title, remark, warns, label, rows, values, forecast, colour }, n) => {
      const [left, y] = [place * across, top + HEADING + 4 + n * pitch];
      const box = { x: left + STRIP.axis, y, width: across - STRIP.axis - STRIP.beside, height: pitch - STRIP.apart };
      const panel = new Panel(scene, box, fitted([values, forecast], 4));
      panel.frame(() => {
        panel.line(rows, forecast, { stroke: colour, name: `${label}: forecast` }, moment.horizons[0].ahead);
        panel.line(rows, values, { stroke: theme.ink, name: label });
      });
      pen.text(label, left, y + box.height / 2 + 4, { fill: theme.ink });
      if (n === 0) {
        pen.text(title, left, y - 10, { fill: theme.ink, bold: true });
        pen.text(remark, panel.right, y - 10, { fill: warns ? theme.warning : theme.muted, align: "end" });
      }
      if (n === column.length - 1) panel.timeAxis();
    });
  });
  return top + HEADING + total + TIME_AXIS - 6;
}

// Draws the moment, and returns the height that it took.
export function drawFrame(pen, theme, moment, width) {
  const { setup, clock, horizons } = moment;
  const scene = { pen, theme, clock, from: clock - setup.span, to: clock + aheadOf(setup) };
  const right = width - 5;
  let y = legend(pen, theme, moment, right);
  const next = (height) => ({ x: AXIS, y: (y += HEADING + height) - height, width: right - AXIS, height });
  const panels = horizons.map((each) => currentPanel(scene, next([230, 150, 120][horizons.length - 1]), moment, each));
  if (moment.alerts) panels.push(probabilityPanel(scene, next(PROBABILITY_HEIGHT), moment));
  panels.at(-1).timeAxis();
  const note = `Time (UTC). The clock is at ${date(clock)} ${timeOfDay(clock)}; the shaded part has not happened yet.`;
  pen.text(note, (AXIS + right) / 2, (y += TIME_AXIS + 10), { fill: theme.muted, align: "center" });
  return Math.ceil(strips(scene, moment, y + 6, right) + 2);
}

// The storm so far, under the scrubber.
export function drawOverview(pen, theme, { setup, clock, overview }, width, height) {
  const [low, high] = [overview.column("low"), overview.column("high")];
  const panel = new Panel({ pen, from: setup.start, to: setup.end }, { x: 0, y: 2, width, height: height - 4 });
  panel.range = fitted([low, high], 10);
  pen.shape([rectangle(0, 0, panel.x(clock), height)], { fill: theme.accent, opacity: 0.1 });
  const bars = Array.from(overview.column("time"), (time, row) => {
    const [right, top] = [panel.x(time), panel.y(high[row])];
    const left = panel.x(time - 1000 * overview.latest("width")) - 0.3;
    return rectangle(left, top, right - left, Math.max(panel.y(low[row]) - top, 1));
  });
  pen.shape(bars, { fill: theme.accent });
}
