// The site works without this script: a citation is then a plain link to its card.
const filter = document.querySelector(".filter");
const items = [...document.querySelectorAll("main .item")];
if (filter && items.length > 8) {
  filter.hidden = false;
  filter.addEventListener("input", () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const item of items) {
      const text = item.textContent.toLowerCase();
      item.hidden = !words.every((word) => text.includes(word));
    }
  });
}

function closeEvidence() {
  for (const element of document.querySelectorAll(".opened")) element.classList.remove("opened");
}

// Opening a card must not cost the reader their place in the text.
document.addEventListener("click", (event) => {
  const citation = event.target.closest("a.cite");
  if (!citation) {
    if (!event.target.closest(".opened")) closeEvidence();
    return;
  }
  const card = document.getElementById(citation.hash.slice(1));
  if (!card || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  closeEvidence();
  citation.classList.add("opened");
  card.classList.add("opened");
  card.parentElement.scrollTo({ top: card.offsetTop - 56 });
});
document.addEventListener("keydown", (event) => event.key === "Escape" && closeEvidence());
