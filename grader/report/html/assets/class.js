// Sorts and filters the table of students.

const table = /** @type {HTMLTableElement} */ (document.getElementById("students"));
const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const rows = [...table.tBodies[0].rows];
const heads = [...table.rows[0].cells];
const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * Blank cells come last in either direction.
 * @param {HTMLTableCellElement} head
 */
function sortBy(head) {
  const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heads) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const hasNumbers = head.classList.contains("number");
  const entries = rows.map((row) => {
    const text = row.cells[head.cellIndex].textContent ?? "";
    const number = Number.parseFloat(text);
    return { row, text, number, isBlank: hasNumbers ? Number.isNaN(number) : text === "" };
  });
  entries.sort((a, b) => {
    if (a.isBlank || b.isBlank) return Number(a.isBlank) - Number(b.isBlank);
    return sign * (hasNumbers ? a.number - b.number : collator.compare(a.text, b.text));
  });
  table.tBodies[0].append(...entries.map((entry) => entry.row));
}

for (const head of heads) head.addEventListener("click", () => sortBy(head));
filter.addEventListener("input", () => {
  const wanted = filter.value.toLowerCase();
  for (const row of rows) row.hidden = !row.textContent?.toLowerCase().includes(wanted);
});
