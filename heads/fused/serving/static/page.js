import { describePrediction, renderCard } from "./card.js";
import { createCsvBlob } from "./csv.js";
import { filterImages, listDroppedFiles, listSelectedFiles } from "./files.js";

const MAX_CONCURRENT_REQUESTS = 3; // The server decodes one batch while it classifies another.
const FORM_OVERHEAD_BYTES = 1000; // An upper bound on the headers and the boundary of one file in a form.
const MAX_FILE_COUNT = 20000;
const HEAT_MAP_UNAVAILABLE_STATUS = 409;
const LABEL_BY_STATUS = {
  waiting: "waiting",
  uncertain: "low confidence",
  "out-of-distribution": "out of distribution",
  error: "failed",
};

const getElement = (id) => document.getElementById(id);
const showMessage = (text) => (getElement("message").textContent = text);
const formatCount = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const isHeatMapEnabled = () => getElement("explain").checked;

let images = []; // Each has { file, path }, and later card, result or error, preview and heatMap.
let queue = [];
let workerCount = 0;

async function fetchJson(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server did not respond. Check that it is still running.");
  });
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  const message = body?.error ?? `The server failed, with status ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

const modelPromise = fetchJson("model");
modelPromise.then(renderHeader, (error) => showMessage(error.message));

function renderHeader({ name, about, task, classes, promised: abstentionLines }) {
  document.title = getElement("name").textContent = `Classify images with ${name}`;
  getElement("about").textContent = about;
  getElement("abstention").textContent = abstentionLines.join(" ");
  const details = getElement("classes");
  details.hidden = task === "number";
  details.open = classes.length <= 12;
  details.firstElementChild.textContent = `${task === "tags" ? "Tags" : "Classes"}: ${classes.length}`;
  details.lastElementChild.append(
    ...classes.map(({ name }) => Object.assign(document.createElement("li"), { textContent: name })),
  );
}

// Unlike a data URL, a blob can be kept on disk by the browser.
function createBlobUrl(dataUrl) {
  if (!dataUrl) return dataUrl;
  const text = atob(dataUrl.split(",")[1]);
  const bytes = new Uint8Array(text.length);
  // `Uint8Array.from` with a callback is many times slower.
  for (let index = 0; index < text.length; index += 1) bytes[index] = text.charCodeAt(index);
  return URL.createObjectURL(new Blob([bytes], { type: "image/jpeg" }));
}

// If `fetch` read the file, a deleted file would be indistinguishable from an unreachable server.
async function readFileBytes(file, model) {
  if (file?.size > model.max_bytes) {
    throw new Error(`The file is larger than the limit of ${model.max_bytes / 1e6} MB.`);
  }
  const bytes = await file?.arrayBuffer().catch(() => null);
  if (!bytes) throw new Error("The browser cannot read this file.");
  if (!bytes.byteLength) throw new Error("The file is empty.");
  return bytes;
}

const needsRequest = (image) => !image.error && (!image.result || (isHeatMapEnabled() && !image.heatMap));

// Returns the form for the readable images of `batch`, and sets `error` on the others.
async function buildForm(batch, model) {
  const contents = await Promise.allSettled(batch.map((image) => readFileBytes(image.file, model)));
  const form = new FormData();
  const sentImages = [];
  for (const [index, { value: bytes, reason: error }] of contents.entries()) {
    if (error) {
      recordError(batch[index], error, model);
    } else {
      form.append("photo", new Blob([bytes]));
      sentImages.push(batch[index]);
    }
  }
  return { form, sentImages };
}

function recordResult(image, { preview, heat_map: heatMap, ...result }) {
  image.result ??= result;
  image.preview ??= createBlobUrl(preview);
  image.heatMap ??= createBlobUrl(heatMap);
}

function recordError(image, error, model) {
  if (image.result || error.status === HEAT_MAP_UNAVAILABLE_STATUS) {
    showMessage(error.message);
    getElement("explain").checked = false;
    renderAllCards(model);
  } else image.error = error.message;
}

async function classifyBatch(batch, model) {
  const { form, sentImages } = await buildForm(batch, model);
  try {
    const preview = sentImages.some((image) => !image.preview);
    const query = new URLSearchParams({ top: 3, preview, explain: isHeatMapEnabled() });
    const options = { method: "POST", body: form };
    const results = sentImages.length ? await fetchJson(`predict-batch?${query}`, options) : [];
    for (const [index, image] of sentImages.entries()) {
      if (results[index].error) recordError(image, new Error(results[index].error), model);
      else recordResult(image, results[index]);
    }
  } catch (error) {
    if (sentImages.length === 1) recordError(sentImages[0], error, model);
    // Separate requests confine the failure to the image that causes it.
    else for (const image of sentImages) if (needsRequest(image)) await classifyBatch([image], model);
  }
  for (const image of batch) renderCard(image, model, isHeatMapEnabled());
}

// From `model.batch_size` images on, the server optimises throughput, so a smaller remainder joins the last
// batch. Fewer images are sent one at a time, which shows each result as soon as it is ready.
function dequeueBatch(model) {
  let maxCount = model.batch_size;
  if (queue.length < model.batch_size) maxCount = 1;
  else if (queue.length < 2 * model.batch_size) maxCount = queue.length;
  let count = 0;
  let byteCount = 0;
  for (const { file } of queue.slice(0, maxCount)) {
    byteCount += (file?.size ?? 0) + FORM_OVERHEAD_BYTES;
    if (byteCount > model.max_bytes) break;
    count += 1;
  }
  return queue.splice(0, Math.max(count, 1));
}

async function runWorker(model) {
  workerCount += 1;
  // The first image is sent alone, so that a result appears while the server loads its model for batches.
  let batch = workerCount === 1 ? queue.splice(0, 1) : dequeueBatch(model);
  for (; batch.length; batch = dequeueBatch(model)) {
    const ownImages = batch.filter((image) => !image.isInFlight);
    for (const image of ownImages) image.isInFlight = true;
    // Repeats if heat maps were enabled during the request.
    while (ownImages.some(needsRequest)) await classifyBatch(ownImages.filter(needsRequest), model);
    for (const image of ownImages) image.isInFlight = false;
    updateToolbar(model);
  }
  workerCount -= 1;
}

function enqueueImages(pendingImages, model) {
  queue = [...new Set([...pendingImages, ...queue])];
  for (let freeSlots = MAX_CONCURRENT_REQUESTS - workerCount; freeSlots > 0; freeSlots -= 1) runWorker(model);
  updateToolbar(model);
}

function updateToolbar(model) {
  const imagesByStatus = Object.groupBy(images, (image) => describePrediction(image, model).status);
  const statusCounts = Object.keys(LABEL_BY_STATUS)
    .filter((status) => imagesByStatus[status])
    .map((status) => `${imagesByStatus[status].length} ${LABEL_BY_STATUS[status]}`);
  const summary = [formatCount(images.length, "image"), ...statusCounts].join(", ");
  getElement("count").textContent = images.length ? summary : "";
  getElement("clear").disabled = !images.length;
  getElement("csv").disabled = !images.length || Boolean(imagesByStatus.waiting);
}

function renderAllCards(model) {
  getElement("legend").hidden = !isHeatMapEnabled();
  for (const image of images) renderCard(image, model, isHeatMapEnabled());
}

async function addFiles(filesOrPromise) {
  try {
    const [files, model] = await Promise.all([filesOrPromise, modelPromise]);
    if (images.length + files.length > MAX_FILE_COUNT) {
      showMessage(`The limit is ${formatCount(MAX_FILE_COUNT, "file")}. For more, run cocktail predict.`);
      return;
    }
    const { images: newImages, skippedCount } = filterImages(files, model.suffixes);
    const notices = [
      !newImages.length && "No images found.",
      skippedCount && `Skipped ${formatCount(skippedCount, "non-image file")}.`,
    ];
    showMessage(notices.filter(Boolean).join(" "));
    images = [...images, ...newImages];
    getElement("predictions").prepend(...newImages.map((image) => renderCard(image, model, false)));
    enqueueImages(newImages, model);
  } catch (error) {
    showMessage(error.message);
  }
}

for (const input of [getElement("file"), getElement("directory")]) {
  input.onchange = () => {
    addFiles(listSelectedFiles(input.files));
    input.value = "";
  };
}
document.ondragover = (event) => {
  event.preventDefault();
  getElement("drop").classList.add("over");
};
document.ondragleave = () => getElement("drop").classList.remove("over");
document.ondrop = (event) => {
  event.preventDefault();
  getElement("drop").classList.remove("over");
  addFiles(listDroppedFiles(event.dataTransfer, MAX_FILE_COUNT));
};
document.onpaste = (event) => addFiles(listSelectedFiles(event.clipboardData.files));

getElement("explain").onchange = async () => {
  const model = await modelPromise;
  renderAllCards(model);
  const imageByCard = new Map(images.map((image) => [image.card, image]));
  const displayedImages = [...getElement("predictions").children].map((card) => imageByCard.get(card));
  enqueueImages(displayedImages.filter(needsRequest), model);
};
getElement("csv").onclick = async () => {
  const href = URL.createObjectURL(createCsvBlob(images, await modelPromise));
  Object.assign(document.createElement("a"), { href, download: "predictions.csv" }).click();
};
getElement("clear").onclick = async () => {
  for (const { preview, heatMap } of images) [preview, heatMap].forEach((url) => URL.revokeObjectURL(url));
  images = [];
  queue = [];
  getElement("predictions").replaceChildren();
  showMessage("");
  updateToolbar(await modelPromise);
};
