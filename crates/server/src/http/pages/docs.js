import { byId, element, send } from "./page.js";

const JSON_TYPE = "application/json";

const api = await (await send("openapi.json")).json();

/** Follows `$ref`, and keeps what was said beside it. */
function resolve({ $ref, ...beside }) {
  if (!$ref) return beside;
  const target = $ref.split("/").slice(1).reduce((parent, name) => parent[name], api);
  return { ...resolve(target), ...beside };
}

/** A description, with what is in backticks as code. */
function prose(text = "") {
  return text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

const choicesOf = (schema) => (schema.type ? [] : (schema.oneOf ?? schema.anyOf ?? []));

function typeName(reference) {
  const schema = resolve(reference);
  const values = "const" in schema ? [schema.const] : schema.enum;
  const name = (type) => (type === "array" ? `list of ${typeName(schema.items)}` : type);
  const names =
    values?.map((value) => JSON.stringify(value)) ??
    (schema.type ? [schema.type].flat().map(name) : choicesOf(schema).map(typeName));
  return [...new Set(names)].join(" or ");
}

/** The fields of a schema, of its items, and of each form that it may take. */
function fields(reference) {
  const schema = resolve(reference);
  if (schema.items) return fields(schema.items);
  const own = Object.entries(schema.properties ?? {}).map(([name, property]) =>
    field(name, property, schema.required?.includes(name)),
  );
  const forms = (schema.oneOf ?? schema.anyOf ?? [])
    .filter((form) => resolve(form).type)
    .map(fields)
    .filter((form) => form.length > 0)
    .flatMap((form, index) => (index ? [element("p", { className: "muted" }, "or"), ...form] : form));
  return own.length ? [element("dl", {}, own.flat()), ...forms] : forms;
}

function field(name, schema, required) {
  const kind = typeName(schema) + (required ? "" : ", optional");
  return [
    element("dt", {}, element("code", {}, name), " ", element("span", { className: "muted" }, kind)),
    element("dd", {}, prose(schema.description), fields(schema)),
  ];
}

function response([status, reference]) {
  const { description, content } = resolve(reference);
  const summary = element("summary", {}, element("code", {}, status), " ", prose(description));
  return element("details", { open: status === "200" }, summary, fields(content[JSON_TYPE]?.schema ?? {}));
}

/** A form that sends the request to this server. */
function trial(method, path, parameters, body) {
  const inputs = parameters.map(({ name, required, schema }) =>
    element("input", { name, required, value: schema.examples?.[0] ?? "" }),
  );
  const example = JSON.stringify(body?.examples?.[0] ?? {}, null, 2);
  const editor = body && element("textarea", { value: example, rows: 8, spellcheck: false });
  const output = element("pre", { role: "status" });
  async function onsubmit(event) {
    event.preventDefault();
    const given = new URLSearchParams(inputs.filter(({ value }) => value).map(({ name, value }) => [name, value]));
    const filled = path.replace(/{(\w+)}/g, (_, name) => {
      const value = given.get(name);
      given.delete(name);
      return encodeURIComponent(value);
    });
    try {
      const reply = await send(`.${filled}?${given}`, { method, body: editor?.value });
      output.textContent = `${reply.status}\n${await reply.text()}`;
    } catch {
      output.textContent = "The server cannot be reached.";
    }
  }
  return element(
    "form",
    { onsubmit },
    element("div", { className: "columns" }, inputs.map((input) => element("label", {}, input.name, input))),
    editor && element("label", {}, "Body", editor),
    element("button", {}, "Send"),
    output,
  );
}

function operation({ method, path, operationId, summary, description, parameters, requestBody, responses }) {
  const body = requestBody && resolve(requestBody.content[JSON_TYPE].schema);
  const inUrl = parameters.flatMap(({ name, schema, required }) => field(name, schema, required));
  return element(
    "details",
    { className: "card", id: operationId },
    element("summary", {}, element("code", {}, `${method} ${path}`), " ", element("span", { className: "muted" }, summary)),
    description && element("p", {}, prose(description)),
    inUrl.length && [element("h3", {}, "In the URL"), element("dl", {}, inUrl)],
    body && [element("h3", {}, "Body"), element("p", {}, prose(body.description)), ...fields(body)],
    element("h3", {}, "Responses"),
    Object.entries(responses).map(response),
    element("h3", {}, "Try it"),
    trial(method, path, parameters, body),
  );
}

const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, rest]) => ({ method: method.toUpperCase(), path, ...rest })),
);
for (const { name } of api.tags) {
  const tagged = operations.filter(({ tags }) => tags.includes(name));
  byId("operations").append(element("h2", {}, name), ...tagged.map(operation));
}
