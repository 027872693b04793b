// @ts-check
// Follows a run. The server renders everything; this only adds the output that has come since.
"use strict";

/** @typedef {{ number: number, position: number, text: string }} Chunk */
/** @typedef {{ ajax(verb: string, url: string, options: object): Promise<void> }} Htmx */

(() => {
  /** More than this of one command's output is left to the raw log. */
  const MOST_CHARACTERS = 400_000;
  const htmx = /** @type {Htmx} */ (Reflect.get(window, "htmx"));

  /** @type {EventSource | null} */
  let source = null;
  /** What the open stream is of, as its address without the starting point. */
  let following = "";
  /**
   * Output that the rendered log may not hold yet.
   * @type {Chunk[]}
   */
  let arrived = [];
  /**
   * The view that `arrived` has been added to.
   * @type {HTMLElement | null}
   */
  let view = null;
  /**
   * Steps that the reader has opened or closed.
   * @type {Map<string, boolean>}
   */
  const toggled = new Map();
  /**
   * Where the reader has scrolled back to, by step or for the grid.
   * @type {Map<string, number>}
   */
  const scrolled = new Map();
  let refreshing = false;
  let outdated = false;

  /** @param {Chunk} chunk */
  function append(chunk) {
    const output = view?.querySelector(`pre[data-position="${chunk.position}"]`);
    if (!output || chunk.number <= Number(view?.dataset.until)) return;
    output.append(chunk.text);
    output.parentElement?.classList.remove("silent");
    let excess = (output.textContent ?? "").length - MOST_CHARACTERS;
    while (excess > 0 && output.firstChild) {
      excess -= (output.firstChild.textContent ?? "").length;
      output.firstChild.remove();
      output.previousElementSibling?.removeAttribute("hidden");
    }
    requestAnimationFrame(() => place(output));
  }

  /**
   * Output follows its end, unless the reader has scrolled back.
   * @param {Element} output
   */
  function place(output) {
    output.scrollTop = scrolled.get(output.parentElement?.id ?? "") ?? output.scrollHeight;
  }

  /** One request at a time, and one more if anything moved meanwhile. */
  async function refresh() {
    outdated = true;
    if (refreshing) return;
    refreshing = true;
    try {
      while (outdated && source && view?.dataset.run === liveRun()) {
        outdated = false;
        await htmx.ajax("GET", view?.dataset.source ?? "", { target: "#run-view", swap: "outerHTML" });
        await new Promise((resolve) => setTimeout(resolve, 200));
      }
    } finally {
      refreshing = false;
    }
  }

  function liveRun() {
    return document.getElementById("change")?.dataset.live;
  }

  async function reload() {
    source?.close();
    source = null;
    following = "";
    const page = location.pathname.split("/").slice(0, 3).join("/");
    await htmx.ajax("GET", page + location.search, { target: "#change", select: "#change", swap: "outerHTML" });
    sync();
  }

  /** Brings a newly rendered view up to date, and points the stream at what it shows. */
  function sync() {
    const current = document.getElementById("run-view");
    if (current !== view) {
      view = current;
      arrived = arrived.filter((chunk) => chunk.number > Number(view?.dataset.until));
      toggled.forEach((open, id) => document.getElementById(id)?.toggleAttribute("open", open));
      arrived.forEach(append);
      view?.querySelectorAll(".log pre").forEach(place);
      view?.querySelector(".console > .panel")?.scrollTo(0, scrolled.get("grid") ?? 0);
    }
    // A browser keeps few connections to one site, so a tab in the background gives its own up.
    const run = document.hidden ? undefined : liveRun();
    const shows = view !== null && view.dataset.run === run;
    const wanted = run ? `/runs/${run}/events?host=${encodeURIComponent((shows && view?.dataset.host) || "-")}` : "";
    if (wanted === following) return;
    source?.close();
    source = null;
    following = wanted;
    if (!wanted) return;
    const after = shows ? view?.dataset.until : 0;
    source = new EventSource(`${wanted}&after=${after}`);
    source.addEventListener("log", (event) => {
      const chunk = /** @type {Chunk} */ (JSON.parse(event.data));
      if (arrived.some((known) => known.number === chunk.number)) return;
      arrived.push(chunk);
      append(chunk);
      if (arrived.length > 500) refresh();
    });
    source.addEventListener("progress", refresh);
    source.addEventListener("ended", reload);
    // The browser reconnects by itself, except after an error page, as while the portal restarts.
    source.addEventListener("error", () => {
      if (source?.readyState !== EventSource.CLOSED) return;
      following = "";
      setTimeout(sync, 2000);
    });
  }

  document.addEventListener("click", (event) => {
    const step = /** @type {Element} */ (event.target).closest(".log summary")?.parentElement;
    if (!(step instanceof HTMLDetailsElement)) return;
    toggled.set(step.id, !step.open);
    requestAnimationFrame(() => step.querySelectorAll("pre").forEach(place));
  });
  document.addEventListener(
    "scroll",
    (event) => {
      const box = event.target;
      if (!(box instanceof HTMLElement)) return;
      if (box.matches(".console > .panel")) scrolled.set("grid", box.scrollTop);
      if (!box.matches(".log pre")) return;
      const id = box.parentElement?.id ?? "";
      const wasAt = Number(box.dataset.top ?? 0);
      box.dataset.top = String(box.scrollTop);
      if (box.scrollHeight - box.scrollTop - box.clientHeight < 24) scrolled.delete(id);
      else if (box.scrollTop < wasAt || scrolled.has(id)) scrolled.set(id, box.scrollTop);
    },
    true,
  );
  document.addEventListener("visibilitychange", sync);
  document.addEventListener("htmx:after:swap", sync);
  sync();
})();
