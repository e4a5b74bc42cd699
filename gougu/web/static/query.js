// YASGUI, for this server's endpoint alone. Its own list of endpoints and its remote completions are off.
const form = document.querySelector("#plain-query");
const panel = document.querySelector("#yasgui");
const prefixes = JSON.parse(panel.dataset.prefixes);
const endpoint = form.action;

Object.assign(Yasgui.Yasqe.defaults, { value: form.elements.query.value, autocompleters: ["variables"], persistenceId: null });
// Its grammar lacks LATERAL, so it would call every search an error. The server reports real ones.
Object.assign(Yasgui.Yasqe.defaults, { syntaxErrorCheck: false, editorHeight: "26rem", screenReaderLabel: panel.dataset.query });
// Tab must lead out of the editor.
Object.assign(Yasgui.Yasqe.defaults.extraKeys, { Tab: false, "Shift-Tab": false });
Object.assign(Yasgui.Yasr.defaults, { prefixes, persistenceId: null });

form.hidden = true;
panel.hidden = false;
const editor = new Yasgui(panel, {
  requestConfig: { endpoint, method: "POST" },
  endpointCatalogueOptions: { getData: () => [] },
  populateFromUrl: false,
  persistenceId: null,
  autofocus: false,
});
editor.getTab().getYasr().plugins.table.persistentConfig.compact = true;
// YASGUI leaves its page size without a name, and its scrolling boxes out of the keyboard's reach.
new MutationObserver(() => {
  for (const size of panel.querySelectorAll(".tableSizer")) size.ariaLabel = size.parentElement.firstChild.textContent;
  for (const box of panel.querySelectorAll(".CodeMirror-scroll")) box.tabIndex = 0;
}).observe(panel, { childList: true, subtree: true });
editor.getTab().query().catch(() => {}); // YASGUI shows the error itself.
