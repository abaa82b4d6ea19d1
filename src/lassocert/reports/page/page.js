"use strict";

const form = document.getElementById("filters");
const rows = [...document.querySelectorAll("[data-tags]")];

function applyFilters() {
  const { tags, family, level, words } = Object.fromEntries(new FormData(form));
  const sought = words.toLowerCase().split(/\s+/).filter(Boolean);
  for (const row of rows) {
    row.hidden = !(
      (!tags || row.dataset.tags.split(" ").includes(tags)) &&
      (!family || row.dataset.family === family) &&
      (!level || row.dataset.level === level) &&
      sought.every((word) => row.textContent.toLowerCase().includes(word))
    );
  }
  form.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

function reveal(hash) {
  const row = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!rows.includes(row)) return;
  if (row.hidden) {
    for (const control of form.querySelectorAll("select, input")) control.value = "";
    applyFilters();
  }
  row.open = true;
  row.scrollIntoView();
}

for (const block of document.querySelectorAll(".code")) {
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  button.addEventListener("click", async () => {
    const source = block.querySelector("pre");
    getSelection().selectAllChildren(source); // Where the clipboard is closed to the page, the keyboard can copy.
    await navigator.clipboard?.writeText(source.textContent);
  });
  block.append(button);
}

form.hidden = false;
form.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("click", ({ target }) => target.matches("a.square") && reveal(target.hash));
addEventListener("hashchange", () => reveal(location.hash));
applyFilters();
reveal(location.hash);
