// The question on show, and how it is put to the server.

const choices = JSON.parse(byId("data").textContent);

const USUAL = { level: 0, items: [], group: null, period: null, from_group: null, from_period: null, min_count: 5 };

/** It is kept in the address, so that Back and bookmarks work. */
function currentQuestion() {
  try {
    return { ...USUAL, ...JSON.parse(decodeURIComponent(location.hash.slice(1))) };
  } catch {
    return USUAL;
  }
}

function ask(changes) {
  location.hash = encodeURIComponent(JSON.stringify({ ...currentQuestion(), ...changes }));
}

const address = (path, parameters) => `${path}?q=${encodeURIComponent(JSON.stringify(parameters))}`;

/** Asks for a path. A newer request cancels the older, whose promise then never settles. */
function newestOnly(path) {
  let last;
  return async (parameters) => {
    last?.abort();
    const { signal } = (last = new AbortController());
    const reply = await fetch(address(path, parameters), { signal })
      .then(async (response) => ({ isGood: response.ok, text: await response.text() }))
      .catch(() => ({ text: "cobasket does not answer. Is it still running?" }));
    if (signal.aborted) return new Promise(() => {});
    if (!reply.isGood) throw new Error(reply.text);
    return JSON.parse(reply.text);
  };
}

const say = (text) => (byId("status").textContent = capitalised(text));
