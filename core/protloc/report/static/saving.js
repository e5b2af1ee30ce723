// Getting things off the screen: the clipboard, files, the SVG and PNG buttons of every plot, and paper.

// navigator.clipboard is missing from a page that a lab serves without TLS.
function copyText(text) {
  const fill = (event) => (event.clipboardData.setData("text/plain", text), event.preventDefault());
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!copied) throw new Error("The browser does not allow copying. Download the table instead.");
}

function saveFile(name, blob) {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(blob) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

document.addEventListener("click", async (event) => {
  const button = event.target.closest("[data-save]");
  if (!button) return;
  const figure = button.closest("figure");
  const convert = { svg: asSvg, png: asPng }[button.dataset.save];
  saveFile(`${figure.dataset.name}.${button.dataset.save}`, await convert(figure.querySelector("img").src));
});

function asSvg(address) {
  const bytes = Uint8Array.from(atob(address.split(",")[1]), (letter) => letter.charCodeAt(0));
  return new Blob([bytes], { type: "image/svg+xml" });
}

// A canvas states no resolution. This pHYs chunk says 11,811 dots a metre, which is 300 an inch.
const RESOLUTION = "00000009 70485973 00002e23 00002e23 01 78a53f76";
const PNG_HEADER_BYTES = 33;

async function asPng(address) {
  const scale = 300 / 96;
  const image = new Image();
  image.src = address;
  await image.decode();
  const canvas = document.createElement("canvas");
  canvas.width = image.naturalWidth * scale;
  canvas.height = image.naturalHeight * scale;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  const png = await new Promise((done) => canvas.toBlob(done));
  const chunk = Uint8Array.from(RESOLUTION.match(/\w\w/g), (pair) => parseInt(pair, 16));
  return new Blob([png.slice(0, PNG_HEADER_BYTES), chunk, png.slice(PNG_HEADER_BYTES)], { type: png.type });
}

addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
