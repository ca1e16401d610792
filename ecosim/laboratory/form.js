// The form of the set-up, and copying it. It follows the viewer's stage.js.
function section(title, open, ...children) {
  return element("details", { open }, element("summary", {}, title), ...children);
}

// The kernel checks what is typed. A field that it refuses gets its old value back.
function fieldControl({ key, options, help }, name, act) {
  const control = options
    ? element("select", {}, ...options.map((one) => new Option(one)))
    : element("input", { type: "text", spellcheck: false, placeholder: "unset" });
  return Object.assign(control, { name: key, ariaLabel: name, title: help, onchange: () => act("field", key, control.value) });
}

function fieldTable({ title, columns, rows }, part, act) {
  const heading = (scope, text) => element("th", { scope }, text);
  const nameOf = (row, column) => [...(part === "genes" ? [title] : []), row, column].join(" ");
  const cell = (row, field, index) => element("td", {}, ...(field ? [fieldControl(field, nameOf(row, columns[index]), act)] : []));
  return element(
    "table",
    {},
    element("tr", {}, heading("col", title), ...columns.map((column) => heading("col", column))),
    ...rows.map(([row, fields]) => element("tr", {}, heading("row", row), ...fields.map((field, index) => cell(row, field, index)))),
  );
}

// Its fields are made anew only when there are others, so the one in use keeps the focus.
function buildTables(part, act) {
  const root = block("tables");
  const fieldsOf = (tables) => tables.flatMap(({ rows }) => rows.flatMap(([, fields]) => fields)).filter(Boolean);
  let tables = [];
  const make = onChange(() => root.replaceChildren(...tables.map((table) => fieldTable(table, part, act))));
  return {
    root,
    show(form) {
      const fields = fieldsOf((tables = form[part]));
      make(fields.map(({ key }) => key));
      root.querySelectorAll("input, select").forEach((control, index) => showField(control, fields[index].value));
    },
  };
}

// What is being typed stays, until it has been sent.
function showField(control, value) {
  const isTyping = control.dataset.typing && control === document.activeElement;
  if (!isTyping && control.value !== value) control.value = value;
  if (control.type === "text") control.size = Math.min(Math.max(Math.ceil(0.8 * value.length), 5), 30);
}

// The reason stands below the table or the row of its field, where the eye is.
function showRefusal(root, refusal) {
  root.querySelector(".refusal")?.remove();
  const control = refusal && [...root.querySelectorAll("input, select")].find(({ name }) => name === refusal.key);
  if (!control) return;
  const reason = element("div", { className: "refusal", role: "alert" }, `${refusal.text}. The old value stays.`);
  control.closest("table, .row").after(reason);
  if (control.parentNode.parentNode.contains(document.activeElement)) reason.scrollIntoView({ block: "nearest" });
}

function noteTyping(root) {
  root.addEventListener("input", ({ target }) => (target.dataset.typing = "yes"));
  root.addEventListener("change", ({ target }) => delete target.dataset.typing);
}

function buildCopier(model, act) {
  const text = element("textarea", { readOnly: true, rows: 9, hidden: true, ariaLabel: "The set-up as text", spellcheck: false });
  const status = element("span", { className: "hint", role: "status" });
  model.on("msg:custom", async ({ copy }) => {
    if (!copy) return;
    Object.assign(text, { value: copy, hidden: false });
    try {
      await navigator.clipboard.writeText(copy);
      setText(status, "It is on the clipboard.");
    } catch {
      text.select(); // only a page from this machine or over HTTPS may write to the clipboard
      setText(status, "Press Ctrl-C to copy it.");
    }
  });
  model.on("change:form", () => {
    text.hidden = true; // it would be that of another set-up
    setText(status, "");
  });
  const buttons = ["TOML", "Python"].map((language) => button(`Copy as ${language}`, () => act("copy", language)));
  return block("copier", block("row", ...buttons, status), text);
}
