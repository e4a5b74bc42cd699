// The ticked problems, kept in the browser from page to page. The worksheet's address lists them.
const KEY = "gougu-picks";

// A pick is `start+length~mark:id`. Its mark names the problem, whatever its id has become.
const problemOf = (pick) => pick.match(/^[\d+]+~(\w+):/)?.[1] ?? pick;

export function picks() {
  return JSON.parse(localStorage.getItem(KEY) ?? "[]");
}

export function keep(chosen) {
  localStorage.setItem(KEY, JSON.stringify(chosen));
  show();
}

function address() {
  const settings = new URLSearchParams(localStorage.getItem("gougu-sheet") ?? "");
  for (const pick of picks()) settings.append("pick", pick);
  return picks().length ? `/worksheet?${settings}` : "/worksheet";
}

const ticks = [...document.querySelectorAll(".tick input")];
const basket = document.querySelector("#basket");
const tab = document.querySelector('.top nav a[href="/worksheet"]');

function show() {
  const problems = picks().map(problemOf);
  for (const tick of ticks) tick.checked = problems.includes(problemOf(tick.value));
  tab.href = address();
  if (problems.length) tab.dataset.count = problems.length;
  else delete tab.dataset.count;
  if (basket) {
    const count = basket.querySelector(".count");
    count.textContent = count.dataset.phrase.replace("#", problems.length);
    basket.classList.toggle("filled", problems.length > 0);
  }
}

function set(boxes, isTicked) {
  const values = new Map(boxes.map((box) => [problemOf(box.value), box.value]));
  const known = picks().map(problemOf);
  const added = [...values.values()].filter((value) => !known.includes(problemOf(value)));
  keep(isTicked ? [...picks(), ...added] : picks().filter((pick) => !values.has(problemOf(pick))));
}

function offer(selector, action) {
  for (const button of document.querySelectorAll(selector)) {
    button.hidden = false;
    button.addEventListener("click", action);
  }
}

for (const tick of ticks) tick.addEventListener("change", () => set([tick], tick.checked));
offer("[data-pick-all]", () => set(ticks, !ticks.every((tick) => tick.checked)));
offer("[data-clear]", () => keep([]));
basket?.addEventListener("submit", (event) => {
  event.preventDefault();
  location.assign(address());
});
addEventListener("storage", show);
addEventListener("pageshow", show);
show();
