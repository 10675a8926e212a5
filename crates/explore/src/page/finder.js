// Offers items as their names are typed.

const search = newestOnly("items");
const finder = { offers: [], active: 0, pending: null };

/** With items chosen already, one more narrows the question. */
function addItem(label) {
  const { items } = currentQuestion();
  ask({ items: [...new Set([...items.slice(0, choices.most_items - 1), label])] });
}

function showOffers(offers, active = 0) {
  Object.assign(finder, { offers: offers ?? [], active });
  const option = ([label, baskets], place) =>
    html("li", { id: `offer-${place}`, role: "option", "aria-selected": place === active, click: () => take(label) },
      html("bdi", {}, label), html("span", { class: "detail" }, counted(baskets, "basket")));
  show(byId("offers"), offers?.length === 0 ? html("li", {}, "No item has that in its name.") : finder.offers.map(option));
  byId("offers").hidden = !offers;
  fill(byId("search"), { "aria-expanded": Boolean(offers), "aria-activedescendant": offers?.length ? `offer-${active}` : "" }, []);
}

function take(label) {
  byId("search").value = "";
  showOffers(null);
  addItem(label);
}

function offer() {
  const { level, items } = currentQuestion();
  finder.pending = search({ level, text: byId("search").value }).then(
    (found) => document.activeElement === byId("search") && showOffers(found.filter(([label]) => !items.includes(label))),
    (error) => say(error.message));
}

async function onKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    const { offers, active } = finder;
    if (offers.length > 0) showOffers(offers, (active + step + offers.length) % offers.length);
    else offer();
  } else if (event.key === "Escape") {
    showOffers(null);
  } else if (event.key === "Enter") {
    // A quick typist is ahead of the offers.
    await finder.pending;
    if (finder.offers.length > 0) take(finder.offers[finder.active][0]);
  }
}

fill(byId("search"), { input: offer, click: offer, keydown: onKey, blur: () => showOffers(null) }, []);
// A click on an offer would first take the focus from the field, and so close the list.
byId("offers").addEventListener("mousedown", (event) => event.preventDefault());
