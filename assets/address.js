// The address is the only view state. Links, controls, zooms and Back all come here, and the server draws the rest.
(() => {
  const SHARED_KEYS = ["storm", "run", "start", "end"];
  const OF_ONE_RUN = ["run", "beside", "t"];
  const OF_ONE_STORM = [...OF_ONE_RUN, "start", "end", "level", "test_start", "test_end", "inputs"];
  const root = document.documentElement;
  const base = new URL("..", document.currentScript.src).pathname;
  let visit = 0;
  let request = 0;
  let jobs = null;

  const query = () => Object.fromEntries(new URLSearchParams(location.search));
  const pathOf = (url) => `/${url.pathname.slice(base.length)}`;
  const entries = () => [...document.querySelectorAll("nav a[data-path]")];

  function search(values) {
    const kept = Object.entries(values).filter(([, value]) => (value ?? "") !== "");
    const text = new URLSearchParams(kept).toString().replaceAll("%3A", ":").replaceAll("%2C", ",");
    return text && `?${text}`;
  }

  function updateNavigation() {
    const shared = search(Object.fromEntries(SHARED_KEYS.map((key) => [key, query()[key]])));
    for (const entry of entries()) {
      entry.href = `.${entry.dataset.path}${shared}`;
      entry.ariaCurrent = entry.dataset.path === pathOf(location) ? "page" : null;
    }
  }

  function draw({ whole = false, quietly = false } = {}) {
    if (whole) visit += 1;
    if (!quietly) root.dataset.busy = "";
    request += 1;
    updateNavigation();
    const data = { path: pathOf(location), query: query(), visit, request, jobs };
    dash_clientside.set_props("address", { data });
  }

  /** Go to a page. With no address, draw this one afresh. */
  function go(href) {
    const url = new URL(href || location.href, location.href);
    if (url.pathname !== location.pathname) scrollTo(0, 0);
    if (url.href !== location.href) history.pushState(null, "", url);
    draw({ whole: true });
  }

  /** Change some keys, as a step that Back undoes. Null drops a key. */
  function set(changes) {
    const before = query();
    const moved = (key) => key in changes && changes[key] !== before[key];
    const dropped = moved("storm") ? OF_ONE_STORM : moved("run") ? OF_ONE_RUN : [];
    const next = search({ ...before, ...Object.fromEntries(dropped.map((key) => [key, null])), ...changes });
    if (next === search(before)) return;
    history.pushState(null, "", location.pathname + next);
    draw({ whole: dropped.length > 0 });
  }

  /** Record keys that the page has already drawn by itself, with no request and no step in the history. */
  function note(changes) {
    history.replaceState(null, "", location.pathname + search({ ...query(), ...changes }));
    updateNavigation();
  }

  /** A UTC time as plotly writes it, which may stop at the day or the minute. */
  function milliseconds(text) {
    const [day, clock = "00:00"] = text.split(/[ T]/);
    return Date.parse(`${day}T${clock.padEnd(5, ":00")}Z`);
  }

  /** The keys of the window that covers two times, in whole seconds. */
  function windowBetween(first, last) {
    const iso = (seconds) => new Date(seconds * 1000).toISOString().replace(".000", "");
    return { start: iso(Math.floor(first / 1000)), end: iso(Math.ceil(last / 1000)) };
  }

  /** The window that a plotly relayout event asks for, if it asks for one. */
  function windowOf(event) {
    const entries = Object.entries(event ?? {}).filter(([key]) => key.startsWith("xaxis"));
    const value = (ending) => entries.find(([key]) => key.endsWith(ending))?.[1];
    if (value(".autorange")) return { start: null, end: null };
    const ends = value(".range") ?? [value(".range[0]"), value(".range[1]")];
    return ends.every(Boolean) ? windowBetween(...ends.map(milliseconds)) : null;
  }

  // When a login has run out, loading the address again leads to the login form, and from there back here.
  const { fetch } = window;
  window.fetch = async (...request) => {
    const response = await fetch(...request);
    if (response.status === 401) location.reload();
    return response;
  };

  addEventListener("popstate", () => draw({ whole: true }));
  addEventListener(
    "click",
    (event) => {
      const preset = event.target.closest("[data-set]");
      if (preset) set(JSON.parse(preset.dataset.set));
      const link = event.target.closest("a[href]:not([download], [target=_blank])");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey || link.origin !== location.origin) return;
      if (!entries().some((entry) => entry.pathname === link.pathname)) return;
      event.preventDefault();
      if (link.hash) document.querySelector(link.hash).focus();
      else go(link.href);
    },
    true,
  );

  window.gicast = { ...window.gicast, address: { base, query, search, go, set, note, milliseconds, windowBetween, windowOf } };
  window.dash_clientside = { ...window.dash_clientside };
  dash_clientside.address = {
    arrive: (destination) => go(destination?.href),
    settle(drawn, latestJobs) {
      jobs = latestJobs ?? null;
      if (drawn?.request !== request) return;
      note({ storm: drawn.query.storm, run: drawn.query.run });
      document.title = `${drawn.title} · gicast`;
      delete root.dataset.busy;
      if (drawn.follows_jobs && drawn.jobs !== jobs) draw({ quietly: true });
    },
    fromControl(value, id) {
      // A picker empties itself when what it shows is deleted. The address must stay, so that the page can say so.
      const emptied = !value && ["storm", "run"].includes(id.key);
      if (!emptied) set({ [id.key ?? id.switch]: id.switch ? (value ? "on" : "off") : String(value ?? "") });
      return dash_clientside.no_update;
    },
    // A zoom by touch. The event is cleared, or Dash would not report the same one twice running.
    fromZoom(event) {
      const span = windowOf(event);
      if (span) set(span);
      return span ? null : dash_clientside.no_update;
    },
  };
})();
