// @ts-check
// Small helps for forms. Every form works without them.
"use strict";

document.addEventListener("submit", (event) => {
  const question = /** @type {HTMLElement} */ (event.target).dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A chosen file fills its text box, where it can be read before it is sent.
document.addEventListener("change", async (event) => {
  const input = event.target;
  if (!(input instanceof HTMLInputElement) || !input.dataset.fills || !input.files?.[0]) return;
  const box = /** @type {HTMLTextAreaElement} */ (input.form?.elements.namedItem(input.dataset.fills));
  try {
    box.value = new TextDecoder("utf-8", { fatal: true }).decode(await input.files[0].arrayBuffer());
    box.dispatchEvent(new Event("input", { bubbles: true }));
  } catch {
    alert(input.dataset.notText);
  }
  input.value = "";
});

// Typing in a table's last row adds an empty one.
document.addEventListener("input", (event) => {
  const row = /** @type {HTMLElement} */ (event.target).closest("[data-grows]");
  if (!row || row.nextElementSibling?.matches("[data-grows]")) return;
  const empty = /** @type {HTMLElement} */ (row.cloneNode(true));
  empty.querySelectorAll("input").forEach((input) => (input.value = ""));
  row.after(empty);
});

/**
 * Numbers the playbook's lines, marks those with a problem, and jumps to one when it is clicked.
 * @param {HTMLTextAreaElement} box
 * @param {HTMLElement} gutter
 * @param {HTMLElement} problems
 */
function setUpEditor(box, gutter, problems) {
  const number = () => {
    const wrong = new Set([...problems.querySelectorAll("[data-line]")].map((slip) => Number(slip.getAttribute("data-line"))));
    const lines = document.createDocumentFragment();
    box.value.split("\n").forEach((_, index) => {
      const label = document.createElement(wrong.has(index + 1) ? "mark" : "span");
      label.textContent = String(index + 1);
      lines.append(label, "\n");
    });
    gutter.replaceChildren(lines);
  };
  box.addEventListener("input", number);
  box.addEventListener("scroll", () => (gutter.style.translate = `0 ${-box.scrollTop}px`));
  new MutationObserver(number).observe(problems, { childList: true, subtree: true, attributeFilter: ["data-line"] });
  problems.addEventListener("click", (event) => {
    const slip = /** @type {HTMLElement} */ (event.target).closest("[data-line]");
    if (!(slip instanceof HTMLElement)) return;
    const above = box.value.split("\n").slice(0, Number(slip.dataset.line) - 1);
    const place = above.reduce((sum, line) => sum + line.length + 1, Number(slip.dataset.column) - 1);
    box.focus();
    box.setSelectionRange(place, place);
    box.scrollTop = (above.length - 3) * parseFloat(getComputedStyle(box).lineHeight);
  });
  number();
}

{
  const box = document.querySelector(".editor textarea");
  const gutter = document.querySelector(".editor pre");
  const problems = document.getElementById("params");
  if (box instanceof HTMLTextAreaElement && gutter instanceof HTMLElement && problems) setUpEditor(box, gutter, problems);
}
