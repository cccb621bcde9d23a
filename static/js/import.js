// Uploads what is chosen or dropped, folders too, and then opens the preview.

import { csrfToken } from "./http.js";

// Well inside what the server takes in one request.
const FILES_PER_REQUEST = 50;
const BYTES_PER_REQUEST = 20 * 2 ** 20;

const zone = document.getElementById("drop");
const status = zone.querySelector("[role=status]");
const bar = zone.querySelector("progress");
const maxBytes = Number(zone.dataset.maxBytes);
const maxFiles = Number(zone.dataset.maxFiles);

const isHidden = (path) => /\/\.[^/]+\//.test(path);
const weight = ({ file }) => (file.size > maxBytes ? 0 : file.size);

async function collect(entry, found) {
  const path = entry.fullPath.replace(/^\//, "");
  if (found.length > maxFiles) return;
  if (entry.isFile) {
    found.push({ path, file: await new Promise((resolve, reject) => entry.file(resolve, reject)) });
  } else if (!isHidden(`${path}/`)) {
    const reader = entry.createReader();
    // Each call gives some more, and the last gives none.
    const more = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    for (let some = await more(); some.length; some = await more()) {
      for (const inner of some) await collect(inner, found);
    }
  }
}

async function dropped(transfer) {
  // The items can be asked only before the first await.
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = [];
  for (const { entry, file } of items.map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }))) {
    if (entry) await collect(entry, found);
    else found.push({ path: file.name, file });
  }
  return found;
}

function inRequests(files) {
  const groups = [];
  let bytes = Infinity;
  for (const each of files) {
    if (bytes + weight(each) > BYTES_PER_REQUEST || groups.at(-1).length === FILES_PER_REQUEST) {
      groups.push([]);
      bytes = 0;
    }
    groups.at(-1).push(each);
    bytes += weight(each);
  }
  return groups;
}

/** Unlike fetch, XMLHttpRequest tells how much has been sent. */
function send(url, group, hasMore, onProgress) {
  const body = new FormData();
  for (const { path, file } of group) {
    body.append(file.size > maxBytes ? "too_large" : "paths", path);
    if (file.size <= maxBytes) body.append("files", file, "file");
  }
  if (hasMore) body.append("more", "");
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    request.setRequestHeader("Accept", "application/json");
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onerror = () => reject(new Error("The server cannot be reached, or a file cannot be read."));
    request.onload = () => {
      if (request.response?.page) resolve(request.response.page);
      else reject(new Error(request.response?.error ?? `The server answered ${request.status}.`));
    };
    request.send(body);
  });
}

async function upload(finding) {
  if (!bar.hidden) return;
  bar.hidden = false;
  bar.value = 0;
  status.classList.remove("bad");
  try {
    const files = (await finding).sort((one, other) => one.path.localeCompare(other.path));
    if (!files.length) throw new Error("There are no files in that.");
    if (files.length > maxFiles) throw new Error(`One import takes up to ${maxFiles.toLocaleString("en")} files.`);
    status.textContent = files.length === 1 ? `Uploading ${files[0].path}` : `Uploading ${files.length} files`;
    const groups = inRequests(files);
    let page = location.pathname;
    for (const [number, group] of groups.entries()) {
      page = await send(page, group, number + 1 < groups.length, (part) => (bar.value = (number + part) / groups.length));
    }
    location.assign(page);
    status.textContent = "";
  } catch (error) {
    status.textContent = error.message;
    status.classList.add("bad");
  } finally {
    bar.hidden = true;
  }
}

zone.addEventListener("change", ({ target }) => {
  const files = [...target.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
  target.value = "";
  upload(files.filter(({ path }) => !isHidden(path)));
});

// A file dropped beside the zone would otherwise replace the page.
const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
document.addEventListener("dragover", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  zone.classList.add("is-over");
});
document.addEventListener("dragleave", () => zone.classList.remove("is-over"));
document.addEventListener("drop", (event) => {
  if (!holdsFiles(event)) return;
  event.preventDefault();
  zone.classList.remove("is-over");
  upload(dropped(event.dataTransfer));
});

document.getElementById("choices")?.addEventListener("change", ({ target }) => {
  if (target.matches("select")) document.getElementById("changed").textContent = "The preview does not show your changes yet.";
});
