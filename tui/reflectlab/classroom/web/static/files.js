// Files and text that pass between the seat and the learner's own device.

const input = document.getElementById("file");
const notice = document.getElementById("notice");
let noticeTimer;

export function warn(text) {
  notice.textContent = text;
  notice.hidden = false;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.hidden = true), 8000);
}

async function upload(file) {
  if (!file) return;
  document.getElementById("picker").close();
  if (file.size > Number(input.dataset.largest)) return warn(input.dataset.tooLarge);
  const address = `/upload?name=${encodeURIComponent(file.name)}`;
  const answer = await fetch(address, { method: "POST", body: file }).catch(() => null);
  if (!answer?.ok) warn(answer ? await answer.text() : input.dataset.failed);
}

function choose() {
  input.value = "";
  input.click();
}

// Some browsers open their chooser only from a click of their own.
export function pickFile() {
  const picker = document.getElementById("picker");
  if (!picker.open) picker.showModal();
}

export function download(key) {
  const link = document.createElement("a");
  link.href = `/download/${encodeURIComponent(key)}`;
  link.download = "";
  link.click();
}

// An address may come from a model or a task, so it is shown, and never opened unasked.
export function offerLink(address) {
  const dialog = document.getElementById("link");
  if (!/^https?:\/\//i.test(address) || dialog.open) return;
  const link = dialog.querySelector("a");
  link.href = address;
  link.textContent = link.href;
  dialog.showModal();
}

// Without HTTPS there is no navigator.clipboard.
export function copy(text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("copy", fill, true);
  document.execCommand("copy");
  removeEventListener("copy", fill, true);
}

document.getElementById("upload").onclick = choose;
document.getElementById("choose").onclick = choose;
input.onchange = () => upload(input.files[0]);
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  upload(event.dataTransfer.files[0]);
});
