// Keeps the browser's basket in step with changes to the worksheet, and applies its settings at once.
import { keep } from "./basket.js";

const form = document.querySelector("#sheet");

// Merely opening a worksheet that someone shared must not replace one's own picks.
if (sessionStorage.getItem("gougu-edited")) {
  sessionStorage.removeItem("gougu-edited");
  const settings = new URLSearchParams(location.search);
  const chosen = settings.getAll("pick");
  settings.delete("pick");
  localStorage.setItem("gougu-sheet", chosen.length ? settings : "");
  keep(chosen);
}

if (form) {
  const [title, print] = [form.elements.title, form.querySelector("#print")];
  form.querySelector("#update").hidden = true;
  print.hidden = false;
  print.addEventListener("click", () => window.print());
  title.addEventListener("input", () => {
    document.title = document.querySelector(".sheet h1").textContent = title.value || title.placeholder;
  });
  form.addEventListener("change", ({ target }) => target === title || form.requestSubmit());
  form.addEventListener("submit", ({ submitter }) => {
    if (submitter?.name !== "format") sessionStorage.setItem("gougu-edited", "1");
  });
}
