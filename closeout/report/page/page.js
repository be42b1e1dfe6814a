// Shows the episode that the address names in a dialog, so that links can be shared and Back closes it.
const dialog = document.querySelector("dialog");
const sources = new Map([...document.querySelectorAll("noscript")].map((each) => [`#${each.dataset.episode}`, each]));

function follow() {
  const source = sources.get(location.hash);
  if (!source) return dialog.close();
  // This is the page's own markup, escaped when it was written.
  dialog.lastElementChild.innerHTML = source.textContent;
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("button").focus();
  dialog.scrollTop = 0;
}

// A browser that follows a link to a missing anchor drops the focus, and closing could not give it back.
addEventListener("click", (event) => {
  const hash = event.target.closest("a")?.hash;
  if (event.target === dialog) dialog.close();
  if (!sources.has(hash) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", hash);
  follow();
});
dialog.addEventListener("close", () => {
  if (!dialog.open && sources.has(location.hash)) history.replaceState(null, "", location.href.split("#")[0]);
});
addEventListener("hashchange", follow);
follow();
