// Fills in the subject tree's numbers as the server counts them.
const PAUSE_MILLISECONDS = 700;

async function update() {
  const response = await fetch(`/ontology/counts${location.search}`).catch(() => undefined);
  if (!response?.ok) return; // The notice is a link that loads the page again.
  const { counts, is_counting: isCounting } = await response.json();
  for (const number of document.querySelectorAll("[data-iri]")) {
    const count = counts[number.dataset.iri];
    number.textContent = count?.toLocaleString("en") ?? "…";
    number.classList.toggle("none", count === 0);
  }
  if (isCounting) setTimeout(update, PAUSE_MILLISECONDS);
  else document.querySelector("#counting").remove();
}

update();
