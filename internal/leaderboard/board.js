
// The leaderboard adds search, sorting and refreshing. Its data comes as
// scripts, because a page that was opened from a folder may fetch nothing.
const rowsAtOnce = 20, tablesAtOnce = 12, firstWait = 2000;
// The sort menu's figures are the overall score, the six tracks and then the rest.
const firstTrack = 1, lastTrack = 6, columnsBeforeTracks = 3;

function receive(data) { document.currentScript.data = data; }

function load(file, version) {
  return new Promise(resolve => {
    const script = document.createElement("script");
    script.src = `${file}?ts=${version}`;
    script.onload = script.onerror = () => { script.remove(); resolve(script.data); };
    document.head.append(script);
  });
}

const editionOf = page => Number(page.querySelector("[data-edition]").dataset.edition);
const showOffline = offline => { document.getElementById("offline").hidden = !offline; };
const element = (name, textContent, more) => Object.assign(document.createElement(name), { textContent }, more);
const fold = words => words.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

let catalogue = {};
function tablesOf(edition) {
  if (catalogue.edition !== edition) {
    catalogue = { edition, tables: load("leaderboard-search.js", edition).then(tables => {
      if (!tables) catalogue = {};
      for (const table of tables ?? []) for (const row of table.rows) row.words = fold(row.words);
      return tables;
    }) };
  }
  return catalogue.tables;
}

// The reader's choices are kept in the address, so they survive Back and a reload.
function choices() {
  const query = new URLSearchParams(location.search), menu = document.querySelector("#controls select");
  const figure = [...menu.options].findIndex(option => option.value === query.get("sort")) - 1;
  const terms = fold(query.get("q") ?? "").split(/\s+/).filter(Boolean);
  return { q: query.get("q") ?? "", sort: figure < 0 ? "" : query.get("sort"), figure, terms, active: figure >= 0 || terms.length > 0 };
}

function matches(table, { terms, figure, sort }) {
  const rows = table.rows.filter(row => terms.every(term => row.words.includes(term)));
  if (figure < 0) return rows;
  const direction = sort === "cost" ? 1 : -1;
  return rows.sort(({ figures: { [figure]: a } }, { figures: { [figure]: b } }) => (a === null) - (b === null) || direction * (a - b));
}

// How much the reader has unfolded: rows by table id, and tables under "".
const unfolded = new Map();
function unfoldOnClick(button, key, shown) {
  button.addEventListener("click", () => { unfolded.set(key, shown + 5 * rowsAtOnce); search(); });
}

function resultCard({ table, rows }, { figure, sort }) {
  const card = document.getElementById("result").content.firstElementChild.cloneNode(true);
  const shown = rows.slice(0, unfolded.get(table.id) ?? rowsAtOnce);
  card.insertAdjacentHTML("afterbegin", table.heading);
  card.querySelector("tbody").innerHTML = shown.map(row => row.html).join("");
  if (firstTrack <= figure && figure <= lastTrack) {
    for (const cell of card.querySelectorAll(`tr > :nth-child(${columnsBeforeTracks + figure})`)) cell.classList.add("sorted");
  } else if (figure > lastTrack && sort !== "cost") {
    // These have no column.
    card.querySelectorAll("td.score").forEach((cell, i) => cell.append(
      element("small", `${sort.replace("-", " ")} ${shown[i].figures[figure] ?? "n/a"}`, { className: "sorted" })));
  }
  card.querySelector("footer span").textContent = `The first ${shown.length} of ${rows.length.toLocaleString("en")}`;
  card.querySelector("footer").hidden = shown.length === rows.length;
  unfoldOnClick(card.querySelector("footer button"), table.id, shown.length);
  return card;
}

function results(tables, chosen) {
  if (!tables) return [element("p", "The search data could not be loaded.", { className: "card empty", role: "status" })];
  const found = tables.map(table => ({ table, rows: matches(table, chosen) })).filter(({ rows }) => rows.length);
  const total = found.reduce((sum, { rows }) => sum + rows.length, 0), shown = unfolded.get("") ?? tablesAtOnce;
  const more = element("button", `Show more tables (${found.length - shown})`, { hidden: found.length <= shown });
  unfoldOnClick(more, "", shown);
  const count = element("p", `${total.toLocaleString("en")} found`, { className: "faint", role: "status" });
  return [count, ...found.slice(0, shown).map(result => resultCard(result, chosen)), more];
}

async function search() {
  if (!document.getElementById("controls")) return;
  const tables = choices().active && await tablesOf(editionOf(document));
  // The reader may have typed on while the data loaded.
  const chosen = choices();
  root.toggleAttribute("data-searching", chosen.active);
  document.getElementById("found").replaceChildren(...chosen.active ? results(tables, chosen) : []);
}

function showChoices() {
  const form = document.getElementById("controls");
  if (!form) return;
  const { q, sort } = choices();
  form.elements.q.value = q;
  form.elements.sort.value = sort;
}

addEventListener("input", ({ target: { form } }) => {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", `?${query}`);
  unfolded.clear();
  search();
});
addEventListener("submit", event => event.preventDefault());

// renew shows the page as it was last built, and says whether it could.
async function renew(edition) {
  if (location.protocol === "file:") return location.reload() ?? true;
  const page = await fetch(`${location.pathname}?ts=${edition}`).then(reply => reply.ok && reply.text()).catch(() => false);
  if (!page) return false;
  const fresh = new DOMParser().parseFromString(page, "text/html").querySelector("main");
  if (root.hasAttribute("data-searching")) await tablesOf(editionOf(fresh));
  const place = [scrollX, scrollY], heading = document.querySelector("#controls")?.previousElementSibling;
  // The count beside the search box is renewed by itself, so that the box is not replaced under the reader's fingers.
  heading?.replaceWith(fresh.querySelector("#controls").previousElementSibling.cloneNode(true));
  update(document.querySelector("main"), fresh);
  await search();
  // An element that replaces the open entry is not the address's target until it is named again.
  if (location.hash && !document.querySelector(":target")) location.replace(location.hash);
  scrollTo(...place);
  return true;
}

async function followEditions() {
  for (let wait = firstWait; ; ) {
    await new Promise(resume => setTimeout(resume, wait));
    if (document.hidden) continue;
    const latest = await load("leaderboard-edition.js", Date.now());
    wait = latest?.wait ?? wait;
    showOffline(!latest || latest.edition > editionOf(document) && !await renew(latest.edition));
  }
}

addEventListener("DOMContentLoaded", () => {
  showChoices();
  search();
  followEditions();
});
