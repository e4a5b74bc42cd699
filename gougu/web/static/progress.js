// Shows how far an import is, and then its report.
const PAUSE_MILLISECONDS = 400;

async function update() {
  const page = await fetch(location.href).then((response) => response.text(), () => "");
  const progress = new DOMParser().parseFromString(page, "text/html").querySelector("#progress");
  if (!progress) return location.reload();
  document.querySelector("#progress").textContent = progress.textContent;
  setTimeout(update, PAUSE_MILLISECONDS);
}

update();
