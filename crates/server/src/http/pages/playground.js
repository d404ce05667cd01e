import { byId, element, send } from "./page.js";

const BARS = 6;
const REASONS = {
  model: "chosen by the model",
  rule: "forced by a rule",
  unsure: "no label is probable enough",
  out_of_scope: "out of scope",
  blank: "the query has no words",
};

const [query, first, second] = ["query", "first", "second"].map(byId);

/** The loaded versions, by model and role, so that a choice outlasts a rollout. */
let versions = new Map();
let latest = new AbortController();

/** Throws an error with the server's own words and `code`. */
async function call(path, options) {
  const response = await send(path, options);
  const body = await response.json();
  if (response.status === 401) byId("key-field").hidden = false;
  if (!response.ok) throw Object.assign(new Error(body.error), { code: body.code });
  return { body, response };
}

async function listVersions(signal) {
  const { body } = await call("models", { signal });
  versions = new Map();
  for (const { name, version: live, canary, shadow } of body.models) {
    for (const [role, version] of Object.entries({ live, canary: canary?.version, shadow })) {
      if (version != null) versions.set(`${name}/${role}`, { model: name, version, role });
    }
  }
  offer(first, [], `${body.default_model}/live`);
  offer(second, [new Option("Nothing", "")]);
}

function offer(select, others, usual) {
  const chosen = versions.has(select.value) ? select.value : usual;
  const options = [...versions].map(
    ([id, { model, version, role }]) => new Option(`${model}, version ${version} (${role})`, id),
  );
  select.replaceChildren(...others, ...options);
  if (versions.has(chosen)) select.value = chosen;
}

async function classify({ model, version }, signal, explain = true) {
  const request = { query: query.value, model, version, top_k: BARS, explain };
  const started = performance.now();
  try {
    const options = { method: "POST", body: JSON.stringify(request), signal };
    const { body, response } = await call("classify", options);
    const inServer = response.headers.get("server-timing")?.match(/dur=([\d.]+)/)?.[1];
    return { ...body, inServer, roundTrip: performance.now() - started };
  } catch (error) {
    if (error.code !== "too_long_to_explain") throw error;
    return classify({ model, version }, signal, false);
  }
}

/** Only the newest update changes the page, however its replies are ordered. */
async function update({ relist = versions.size === 0 } = {}) {
  latest.abort();
  const { signal } = (latest = new AbortController());
  try {
    if (relist) await listVersions(signal);
    if (versions.size === 0) return show("The server has no model yet.");
    if (!query.value) return show("Type a query to see what it is for.");
    const chosen = [first, second].map((select) => versions.get(select.value)).filter(Boolean);
    const answers = await Promise.all(chosen.map((version) => classify(version, signal)));
    if (!signal.aborted) show(verdict(answers), answers.map(card));
  } catch (error) {
    if (signal.aborted) return;
    if (error.code === "unknown_version" && !relist) return update({ relist: true });
    show(error.code ? `Refused: ${error.message}.` : "The server cannot be reached.");
  }
}

function show(notice, cards = []) {
  byId("notice").textContent = notice;
  byId("answers").replaceChildren(...cards);
}

function verdict([one, other]) {
  if (!other) return "";
  const decided = ({ labels, intent }) => JSON.stringify(labels ? [...labels].sort() : [intent]);
  return decided(one) === decided(other) ? "The two agree." : "The two disagree.";
}

function card(answer) {
  const { model, version, intent, reason, labels, parent, intents, parents, tokens } = answer;
  const chosen = labels ?? [intent];
  const decision = intent === null ? "No intent" : chosen.join(", ");
  return element(
    "section",
    { className: "card" },
    element("p", { className: "muted version" }, `${model}, version ${version}`),
    element("h2", { className: "decision", dir: "auto" }, decision),
    element("p", { className: "muted reason" }, REASONS[reason]),
    parent != null && element("p", { className: "parent" }, "Parent: ", element("bdi", {}, parent)),
    part("Intents", "bars", intents.map((scored) => bar(scored, chosen))),
    part("Parents", "bars", parents?.map((scored) => bar(scored, [parent]))),
    part("Weight of each token", "tokens", tokens?.map(token)),
    element("p", { className: "muted time" }, time(answer)),
  );
}

function part(title, className, items) {
  return items?.length && [element("h3", {}, title), element("ol", { className }, items)];
}

function bar({ label, probability }, chosen) {
  const track = element("span", { className: "track" });
  track.style.setProperty("--share", probability);
  return element(
    "li",
    { className: chosen.includes(label) ? "chosen" : "" },
    element("bdi", {}, label),
    track,
    element("span", { className: "number" }, `${(100 * probability).toFixed(1)}%`),
  );
}

function token({ text, weight }) {
  const shown = Math.round(100 * weight) / 100;
  const chip = element(
    "li",
    { className: shown < 0 ? "against" : "" },
    element("bdi", {}, text),
    element("span", { className: "number" }, shown.toFixed(2)),
  );
  chip.style.setProperty("--share", Math.min(1, Math.abs(weight)));
  return chip;
}

function time({ inServer, roundTrip }) {
  const trip = `${roundTrip.toFixed(1)} ms round trip`;
  if (!inServer) return `${trip}. The query is too long to weigh its tokens.`;
  const took = inServer < 1 ? `${Math.round(1000 * inServer)} µs` : `${Number(inServer).toFixed(1)} ms`;
  return `${took} in the server, with the weights; ${trip}`;
}

for (const field of [query, first, second]) field.addEventListener("input", () => update());
byId("key").addEventListener("change", () => update({ relist: true }));
window.addEventListener("focus", () => update({ relist: true }));
update();
