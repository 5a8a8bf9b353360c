// Lists selected or dropped files as { file, path, isTopLevel }. A top-level file is not in a directory.
const isHidden = (name) => name.startsWith(".") || name === "__MACOSX";

export const listSelectedFiles = (files) =>
  [...files].map((file) => ({
    file,
    path: file.webkitRelativePath || file.name,
    isTopLevel: !file.webkitRelativePath,
  }));

async function* walkEntry(entry) {
  const path = entry.fullPath.slice(1);
  if (entry.isFile) {
    yield { file: await new Promise((resolve) => entry.file(resolve, () => resolve(null))), path };
    return;
  }
  const reader = entry.createReader();
  // `readEntries` returns at most 100 entries per call.
  const readBatch = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch = await readBatch(); batch.length; batch = await readBatch()) {
    for (const child of batch) if (!isHidden(child.name)) yield* walkEntry(child);
  }
}

// Stops walking directories once it has more than `maxFileCount` files.
export async function listDroppedFiles(dataTransfer, maxFileCount) {
  // The browser clears `dataTransfer` at the first await.
  const items = [...dataTransfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const files = [];
  for (const [entry, file] of items) {
    if (!entry?.isDirectory) {
      files.push(...listSelectedFiles([file]));
      continue;
    }
    for await (const descendant of walkEntry(entry)) {
      files.push(descendant);
      if (files.length > maxFileCount) return files;
    }
  }
  return files;
}

// Inside a directory, a file whose extension is not in `extensions` is skipped.
export function filterImages(files, extensions) {
  const isImage = (path) =>
    !/\.[^./]+$/.test(path) || extensions.some((extension) => path.toLowerCase().endsWith(extension));
  const visibleFiles = files.filter(({ path }) => !path.split("/").slice(1).some(isHidden));
  const images = visibleFiles.filter(({ path, isTopLevel }) => isTopLevel || isImage(path));
  const { compare } = new Intl.Collator("en", { numeric: true });
  images.sort((a, b) => compare(a.path, b.path));
  return { images, skippedCount: visibleFiles.length - images.length };
}
