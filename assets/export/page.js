const entries = [...document.querySelectorAll("article")];
const links = [...document.querySelectorAll("nav a")];
const parentOf = (entry) => document.getElementById(entry.dataset.parent);

/** Shows the branch through the entry that the address names, down to its newest leaf. */
function showBranch() {
  const target = entries.find((entry) => `#${entry.id}` === location.hash);
  if (!target) return;
  if (target.hidden) {
    const newestChild = new Map(entries.map((entry) => [parentOf(entry), entry]));
    const branch = new Set();
    for (let entry = target; entry; entry = parentOf(entry)) branch.add(entry);
    for (let entry = target; entry; entry = newestChild.get(entry)) branch.add(entry);
    for (const entry of entries) entry.hidden = !branch.has(entry);
    for (const link of links) link.classList.toggle("active", !document.getElementById(link.hash.slice(1)).hidden);
  }
  target.scrollIntoView();
}

addEventListener("hashchange", showBranch);
showBranch();

document.getElementById("unfold").addEventListener("click", ({ target: button }) => {
  const open = button.textContent === "Unfold all";
  for (const details of document.querySelectorAll("details")) details.open = open;
  button.textContent = open ? "Fold all" : "Unfold all";
});

document.getElementById("scheme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});
