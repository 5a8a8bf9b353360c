// The predictions as CSV, with the columns of `cocktail predict --csv --top 1`.
const COLUMNS_BY_TASK = {
  class: ["label", "probability", "unfamiliar", "person", "error"],
  tags: ["tags", "unfamiliar", "error"],
  number: ["value", "low", "high", "unfamiliar", "error"],
};

const escapeCharacter = (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;

// A leading apostrophe prevents formula injection in spreadsheets. A number such as -1 needs none.
function formatCell(value) {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "string") return value ?? "";
  const text = value.replace(/\p{Cc}/gu, escapeCharacter);
  const isFormula = /^\s*[=+@-]/.test(text) && !/^[+-]\d*\.?\d+$/.test(text);
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

export function createCsvBlob(images, model) {
  const columns = ["path", ...COLUMNS_BY_TASK[model.task], ...(model.promise ? ["unsure"] : [])];
  const rows = images.map(({ path, result, error }) => {
    const [low, high] = result?.interval ?? [];
    const values = { ...result, path, error, low, high, tags: result?.tags?.join("|") };
    return columns.map((key) => formatCell(values[key]));
  });
  const lines = [columns, ...rows].map((row) => `${row.join(",")}\r\n`);
  // Excel needs the byte order mark to detect UTF-8.
  return new Blob(["\ufeff", ...lines], { type: "text/csv" });
}
