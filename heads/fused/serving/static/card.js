// Renders one image's prediction. Names are user input, so they are only ever inserted as textContent.
const MIN_LIKELY_PROBABILITY = 0.5; // Below this, a prediction is more often wrong than right.
const MIN_CONFIDENT_PROBABILITY = 0.9;

const cloneTemplate = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

// Capped, so that rounding never displays 100%.
const formatPercent = (fraction) => `${Math.min(100 * fraction, 99.9).toFixed(1)}%`;

// Returns the card's content. `status` is also its CSS class.
export function describePrediction({ result, error }, model) {
  if (error) return { status: "error", headline: "No prediction", note: error };
  if (!result) return { status: "waiting", headline: "Waiting…" };
  if (result.unfamiliar) {
    const note = `This image is unlike the training images.${result.person ? " It may show a face." : ""}`;
    return { status: "out-of-distribution", headline: "Out of distribution", note };
  }
  const bars = result.top;
  if (model.task === "number") {
    return { status: "confident", headline: result.answer, note: "The range is a 90% prediction interval." };
  }
  if (model.task === "tags") return { status: "confident", headline: result.answer, bars };
  const { name, probability } = bars[0];
  if (result.unsure) {
    const note = `No class reaches ${formatPercent(model.promise.threshold)}.`;
    return { status: "uncertain", headline: "Unsure", note, bars };
  }
  if (probability < MIN_LIKELY_PROBABILITY) {
    const note = "This prediction is more likely wrong than right.";
    return { status: "uncertain", headline: `Perhaps ${name}`, note, bars };
  }
  if (probability < MIN_CONFIDENT_PROBABILITY) {
    return { status: "likely", headline: `Probably ${name}`, bars };
  }
  return { status: "confident", headline: name, bars };
}

export function renderCard(image, model, showHeatMap) {
  const card = (image.card ??= cloneTemplate("card"));
  const { status, headline, note = "", bars = [] } = describePrediction(image, model);
  const imageElement = card.querySelector("img");
  const url = (showHeatMap && image.heatMap) || image.preview;
  card.className = status;
  imageElement.hidden = !url;
  if (url) imageElement.src = url;
  card.querySelector(".path").textContent = image.path;
  card.querySelector("h2").textContent = headline;
  card.querySelector(".note").textContent = note;
  card.querySelector("ol").replaceChildren(...bars.map(({ name, probability }) => {
    const bar = cloneTemplate("bar");
    bar.querySelector(".name").textContent = name;
    bar.querySelector(".probability").textContent = formatPercent(probability);
    bar.style.setProperty("--probability", formatPercent(probability));
    return bar;
  }));
  return card;
}
