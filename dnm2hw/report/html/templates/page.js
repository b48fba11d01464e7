const CANVAS_PIXELS = 64e6; // browsers refuse much larger canvases

function svgOf(drawing) {
  return new Blob([new XMLSerializer().serializeToString(drawing)], { type: "image/svg+xml" });
}

async function pngOf(drawing) {
  const image = new Image();
  image.src = URL.createObjectURL(svgOf(drawing));
  await image.decode();
  const scale = Math.min(2, Math.sqrt(CANVAS_PIXELS / (image.width * image.height)));
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

for (const button of document.querySelectorAll("[data-save]")) {
  button.addEventListener("click", async () => {
    const figure = button.closest("figure");
    const kind = button.dataset.save;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await { svg: svgOf, png: pngOf }[kind](figure.querySelector("svg")));
    link.download = `${figure.id}.${kind}`;
    link.click();
  });
}

document.querySelector("#filter")?.addEventListener("input", (event) => {
  const wanted = event.target.value.trim().toLowerCase();
  for (const row of document.querySelectorAll(".rules tbody tr")) {
    const words = [...row.cells].slice(0, 3).map((cell) => cell.textContent);
    row.hidden = !words.join(" ").toLowerCase().includes(wanted);
  }
});
