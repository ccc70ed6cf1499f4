// Lets the reader choose an output or a lane. The page is whole without this script, which only lights things up.
// Whatever it takes from the page goes back as `textContent`, so a student's text stays text.

/** @param {ParentNode} root @param {string} selector */
function all(root, selector) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string | undefined} list */
function words(list) {
  return list ? list.split(" ") : [];
}

/**
 * Makes `items` one stop of the Tab key, within which the arrow keys move.
 * @param {HTMLElement[]} items
 * @param {(item: HTMLElement) => void} show Called with each that is chosen.
 * @param {(item: HTMLElement, step: number) => HTMLElement | undefined} [rowsAway] The item below, or above for -1.
 * @returns {(item: HTMLElement) => void} Chooses one, and leaves the focus where it is.
 */
function chooser(items, show, rowsAway) {
  /** @param {HTMLElement} item */
  function choose(item) {
    for (const other of items) {
      other.tabIndex = other === item ? 0 : -1;
      other.classList.toggle("chosen", other === item);
      other.setAttribute("aria-selected", String(other === item));
    }
    show(item);
  }

  /** @param {number} index @param {string} key */
  function neighbour(index, key) {
    if (key === "ArrowLeft") return items[index - 1];
    if (key === "ArrowRight") return items[index + 1];
    if (key === "ArrowUp") return rowsAway?.(items[index], -1);
    if (key === "ArrowDown") return rowsAway?.(items[index], 1);
    if (key === "Home") return items[0];
    return key === "End" ? items[items.length - 1] : undefined;
  }

  items.forEach((item, index) => {
    item.addEventListener("focus", () => choose(item));
    item.addEventListener("click", () => choose(item));
    item.addEventListener("keydown", (event) => {
      const next = neighbour(index, event.key);
      if (!next || event.altKey) return;
      event.preventDefault();
      next.focus();
    });
  });
  return choose;
}

/** @param {HTMLElement} figure */
function setUpWarp(figure) {
  const lanes = all(figure, ".lanes > span");
  const uses = all(figure, "[data-lanes]");
  const choose = chooser(lanes, (lane) => {
    const number = String(lanes.indexOf(lane));
    for (const use of uses) use.classList.toggle("chosen", words(use.dataset.lanes).includes(number));
    all(figure, ".said")[0].textContent = lane.title;
  });
  for (const use of uses) use.addEventListener("click", () => choose(lanes[Number(words(use.dataset.lanes)[0])]));
  choose(all(figure, ".lanes > .on")[0]);
}

/**
 * A grid's blocks or a block's threads, as squares.
 * @param {string} noun
 * @param {string} extents "16 16 1", as are the indices.
 * @param {string} chosen
 * @param {string[]} busy
 */
function squares(noun, extents, chosen, busy) {
  const mostSquares = 1024;
  const warpSize = 32;
  const [x, y, z] = words(extents).map(Number);
  /** @param {string} index */
  const flat = (index) => {
    const [i, j, k] = words(index).map(Number);
    return i + x * (j + y * k);
  };
  const volume = x * y * z;
  const first = Math.floor(flat(chosen) / mostSquares) * mostSquares;
  const end = Math.min(volume, first + mostSquares);
  const working = new Set(busy.map(flat));
  const box = element("div", "");
  for (let number = first; number < end; number++) {
    const square = element("i", working.has(number) ? "busy" : "");
    square.classList.toggle("chosen", number === flat(chosen));
    box.append(square);
  }
  const columns = Math.min(x, warpSize);
  const longestSide = Math.max(columns, (end - first) / columns);
  box.style.setProperty("--columns", String(columns));
  box.style.setProperty("--size", `${Math.max(5, Math.min(22, Math.floor(240 / longestSide)))}px`);

  const axes = z > 1 ? 3 : y > 1 ? 2 : 1;
  const index = words(chosen).slice(0, axes).join(", ");
  const caption = `${noun} ${axes > 1 ? `(${index})` : index} of ${[x, y, z].slice(0, axes).join(" × ")}`;
  return element("figure", "", element("figcaption", "", caption), box);
}

/** @param {string} className @param {string} text */
function keyEntry(className, text) {
  return element("span", "", element("i", className), text);
}

/** How an input can stand to the chosen output. The last two are for where only one side is known. */
const standings = {
  both: "read, and in the formula",
  extra: "read, but not in the formula",
  missed: "in the formula, but not read",
  read: "read",
  needed: "in the formula",
};

/**
 * By the key of each input that bears on the output.
 * @param {HTMLElement} output
 */
function standingsFor(output) {
  const read = output.dataset.read;
  const needed = output.dataset.needed === "read" ? read : output.dataset.needed;
  /** @type {Map<string, string>} */
  const found = new Map();
  for (const key of words(read)) found.set(key, needed === undefined ? "read" : "extra");
  for (const key of new Set(words(needed))) {
    if (read === undefined) found.set(key, "needed");
    else found.set(key, found.has(key) ? "both" : "missed");
  }
  return found;
}

/** @param {HTMLElement} figure @param {HTMLElement} output */
function lightInputs(figure, output) {
  const found = standingsFor(output);
  for (const cell of all(figure, "[data-key]")) cell.className = found.get(cell.dataset.key ?? "") ?? "";
  const entries = Object.entries(standings).flatMap(([name, text]) => {
    const count = [...found.values()].filter((standing) => standing === name).length;
    return count > 0 ? [keyEntry(name, `${count} ${text}`), " "] : [];
  });
  all(figure, ".reads")[0].replaceChildren(entries.length > 0 ? "Its inputs: " : "", ...entries);
}

/** @param {HTMLElement} figure @param {HTMLElement[]} outputs @param {HTMLElement} output */
function lightThread(figure, outputs, output) {
  const { launch, block = "", thread = "" } = output.dataset;
  const ofLaunch = outputs.filter((one) => launch !== undefined && one.dataset.launch === launch);
  const ofBlock = new Set(ofLaunch.filter((one) => one.dataset.block === block));
  for (const one of outputs) {
    one.classList.toggle("of-block", ofBlock.has(one));
    one.classList.toggle("of-thread", ofBlock.has(one) && one.dataset.thread === thread);
  }
  const panel = all(figure, ".launch")[0];
  if (launch === undefined) return panel.replaceChildren();

  const extents = all(figure, `data[value="${launch}"]`)[0].dataset;
  const blocks = ofLaunch.map((one) => one.dataset.block ?? "");
  const threads = [...ofBlock].map((one) => one.dataset.thread ?? "");
  panel.replaceChildren(
    squares("block", extents.grid ?? "", block, blocks),
    squares("thread", extents.block ?? "", thread, threads),
    element("p", "key", keyEntry("busy", "has an output here"), " ", keyEntry("of-block", "this block's outputs")),
  );
}

/** @param {HTMLElement} figure */
function setUpArrays(figure) {
  const outputs = all(figure, ".output td[title]");
  if (outputs.length === 0) return;
  for (const table of all(figure, ".output table")) table.setAttribute("role", "grid");
  const rows = all(figure, ".output tr").filter((row) => row.querySelector("td[title]"));
  const choose = chooser(
    outputs,
    (output) => {
      all(figure, ".said")[0].textContent = output.title;
      lightInputs(figure, output);
      lightThread(figure, outputs, output);
    },
    (output, step) => {
      const row = rows.findIndex((one) => one.contains(output));
      const cell = rows[row + step]?.children[[...rows[row].children].indexOf(output)];
      return outputs.find((one) => one === cell);
    },
  );
  choose(outputs.find((one) => one.matches(".wrong, .unwritten")) ?? outputs[0]);
}

/**
 * A link to a line of the source opens that line.
 * @param {string} hash
 */
function openLine(hash) {
  document.getElementById(hash.slice(1))?.closest("details")?.setAttribute("open", "");
}

for (const figure of all(document, ".warp")) setUpWarp(figure);
for (const figure of all(document, ".arrays")) setUpArrays(figure);
for (const link of all(document, "a[href^='#']")) {
  link.addEventListener("click", () => openLine(link.getAttribute("href") ?? ""));
}
openLine(location.hash);
// A feedback page starts with the grade, which is not to be scrolled away.
if (!location.hash) all(document, ".finding[tabindex]")[0]?.focus({ preventScroll: !document.querySelector(".check") });
