// A click on a formula offers to search for it or to copy it.
const menu = document.querySelector("#formula-menu");
const toast = document.querySelector("#toast");
let chosen;

document.addEventListener("click", (event) => {
  const formula = event.target.closest("a.formula");
  if (!formula || event.ctrlKey || event.metaKey || event.shiftKey || !menu.showPopover) return;
  event.preventDefault();
  chosen = formula;
  menu.querySelector("a").href = formula.href;
  menu.showPopover();
  const box = formula.getBoundingClientRect();
  const isLow = box.bottom + menu.offsetHeight > innerHeight;
  menu.style.left = `${scrollX + Math.max(8, Math.min(box.left, innerWidth - menu.offsetWidth - 24))}px`;
  menu.style.top = `${scrollY + (isLow ? box.top - menu.offsetHeight - 6 : box.bottom + 6)}px`;
});

// Word turns pasted MathML into an equation. A long formula is set in several pieces, which are joined again.
function mathml(formula) {
  const pieces = [...formula.querySelectorAll("math")].map((math) => math.innerHTML.replaceAll("&nbsp;", "&#160;"));
  return `<math xmlns="http://www.w3.org/1998/Math/MathML">${pieces.join("")}</math>`;
}

// A school's server is often plain HTTP, where there is no navigator.clipboard.
function copy(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  return document.execCommand("copy");
}

for (const button of menu.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", () => {
    if (copy(button.dataset.copy === "latex" ? chosen.title : mathml(chosen))) {
      toast.textContent = toast.dataset.copied;
      setTimeout(() => toast.replaceChildren(), 1800);
    }
    menu.hidePopover();
  });
}
