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

/** Rejects with what the server said, if that was a refusal. */
async function request(path, parameters, signal) {
  const response = await fetch(address(path, parameters), { signal }).catch(() => null);
  if (response?.ok) return response;
  throw new Error((await response?.text()) ?? "cobasket does not answer. Is it still running?");
}

/** Asks for a path. A newer request cancels the older, whose promise then never settles. So does `cancel`. */
function newestOnly(path) {
  let last;
  const cancel = () => last?.abort();
  function send(parameters) {
    cancel();
    const { signal } = (last = new AbortController());
    return request(path, parameters, signal).then((response) => response.json()).finally(() => signal.aborted && new Promise(() => {}));
  }
  return Object.assign(send, { cancel });
}

const say = (text) => (byId("status").textContent = capitalised(text));
