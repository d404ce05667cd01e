// What the playground and the API's page share.

export const byId = (id) => document.getElementById(id);

/** The only way that anything is put on a page. A string among `children` is always text. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

/** `path` is relative to the page, so a proxy may put the server under any prefix. */
export function send(path, options = {}) {
  // A header cannot hold every character, and no real key has one that this changes.
  const key = byId("key").value.trim().replace(/[^!-~]/g, "?");
  return fetch(path, { ...options, headers: key ? { authorization: `Bearer ${key}` } : {} });
}
