// The words and tables beside the picture. dashboard/pages/replay.py lays out their empty frames.

import { date, fixed, minutesAndSeconds, percent, timeOfDay } from "./format.mjs";

const LOG_ROWS = 50;
const OUTCOME_TONES = { hit: "good", miss: "alarm", "false alarm": "warning" };

const count = (value) => (Number.isFinite(value) ? value.toLocaleString("en") : "–");
const amperes = (value) => fixed(value, value < 10 ? 3 : 2);
const ratio = (value) => (value < -9.99 ? fixed(value, 0) : fixed(value, 3));

export function write(element, words) {
  if (element.textContent !== words) element.textContent = words;
}

// Each cell is words, or `{words, className, colour, span}`. Cells are reused, so that playing makes no garbage nodes.
function fill(body, rows) {
  while (body.rows.length > rows.length) body.deleteRow(-1);
  rows.forEach((cells, place) => {
    const row = body.rows[place] ?? body.insertRow();
    while (row.cells.length > cells.length) row.deleteCell(-1);
    cells.forEach((cell, n) => {
      const { words = cell, className = "", colour = "", span = 1 } = cell;
      const element = row.cells[n] ?? row.insertCell();
      write(element, words);
      if (element.className !== className) element.className = className;
      if (element.colSpan !== span) element.colSpan = span;
      element.style.setProperty("--colour", colour);
    });
  });
}

function runningScores({ setup, horizons }) {
  return horizons.flatMap(({ label, scores }) => {
    const answered = count(scores.latest("persistence.n") || 0);
    const models = setup.models.map(({ name, label: words, colour }) => {
      const latest = (column) => scores.latest(`${name}.${column}`);
      const errors = [amperes(latest("rmse")), amperes(latest("mae"))];
      const named = { words, colour, className: "model" };
      return [named, ratio(latest("skill")), ...errors, ratio(latest("r2")), percent(latest("coverage"))];
    });
    return [[{ words: `${label} ahead · ${answered} answered`, className: "group", span: 6 }], ...models];
  });
}

function alertScores({ scores }) {
  return Object.entries({ model: "Alerts", persistence: "Persistence" }).map(([source, label]) => {
    const latest = (column) => scores.latest(`${source}.${column}`);
    const counts = ["hits", "misses", "false_alarms"].map((column) => count(latest(column)));
    const rates = [percent(latest("pod")), percent(latest("pofd"), 1)];
    return [label, ...counts, ...rates, fixed(latest("hss"), 2), fixed(latest("brier"), 3)];
  });
}

function alertLog({ log }, outcomes) {
  if (!log.names.length) return []; // not here yet, which is not the same as empty
  const [times, outcome, lead, lasted] = ["time", "outcome", "lead_s", "lasted_s"].map((name) => log.column(name));
  const entries = new Map();
  for (const [row, entry] of log.column("entry").entries()) {
    entries.set(entry, { raised: entries.get(entry)?.raised ?? times[row], row });
  }
  const all = [...entries.values()].reverse();
  const rows = all.slice(0, LOG_ROWS).map(({ raised, row }) => {
    const words = outcomes[outcome[row]];
    return [
      `${date(raised).slice(0, -5)} ${timeOfDay(raised)}`,
      { words, className: `outcome ${OUTCOME_TONES[words] ?? ""}` },
      Number.isNaN(lead[row]) ? "–" : minutesAndSeconds(lead[row]),
      Number.isNaN(lasted[row]) ? "still on" : minutesAndSeconds(lasted[row]),
    ];
  });
  const total = (name) => all.filter(({ row }) => outcomes[outcome[row]] === name).length;
  const summary = `Hits ${total("hit")} · misses ${total("miss")} · false alarms ${total("false alarm")}`;
  const more = all.length > LOG_ROWS ? `. The latest ${LOG_ROWS} are listed.` : "";
  return [[{ words: all.length ? summary + more : "No alert so far", className: "group", span: 4 }], ...rows];
}

function outlook({ states, state }, level) {
  if (!state.known) return state.detail ?? "";
  const [middle, lower, upper] = ["forecast", "lower", "upper"].map((name) => fixed(states.latest(name), 1));
  const probability = states.latest("probability");
  const chance = probability > 0.99 ? "Over 99%" : probability < 0.01 ? "Under 1%" : percent(probability);
  const peak = `Forecast peak ${middle}\u00a0A (80% interval ${lower} to ${upper}\u00a0A).`;
  return `${chance} chance of passing ${level}\u00a0A in the next 10\u00a0min. ${peak}`;
}

export function showReadouts(find, moment) {
  fill(find("scores-rows"), runningScores(moment));
  if (!moment.alerts) return;
  const { level, outcomes, placeholder } = moment.setup.alerts;
  const { words, tone = "" } = moment.alerts.state;
  find("alert").className = `alert-state ${tone}`;
  find("placeholder").hidden = !placeholder;
  write(find("alert-words"), words);
  write(find("alert-outlook"), outlook(moment.alerts, level));
  fill(find("alert-scores-rows"), alertScores(moment.alerts));
  fill(find("alert-log-rows"), alertLog(moment.alerts, outcomes));
}
