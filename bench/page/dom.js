// Text from the data enters the page only as text nodes, through element() or Vega, so a name that
// holds markup stays text.

export const find = (selector) => document.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function showParagraphs(parent, sentences) {
  parent.replaceChildren(...sentences.filter(Boolean).map((text) => element("p", {}, text)));
}

// A table that scrolls beside its first column, by keyboard too. A cell is text, or a <td>.
export function table(caption, heads, rows) {
  const cell = (content, column) => {
    if (column === 0) return element("th", { scope: "row" }, ...[content].flat());
    return content instanceof Node ? content : element("td", {}, content);
  };
  return element(
    "div",
    { className: "scrolls", tabIndex: 0, role: "group", ariaLabel: caption },
    element(
      "table",
      {},
      element(
        "thead",
        {},
        element("tr", {}, ...heads.map((head) => element("th", { scope: "col" }, head))),
      ),
      element("tbody", {}, ...rows.map((cells) => element("tr", {}, ...cells.map(cell)))),
    ),
  );
}

// Nothing, if there are no rows.
export const titledTable = (caption, heads, rows) =>
  rows.length > 0
    ? [element("div", {}, element("h3", {}, caption), table(caption, heads, rows))]
    : [];
