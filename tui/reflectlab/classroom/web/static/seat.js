// The seat's page: textual-serve's terminal, on a websocket of ours.

import "./menu.js";
import { copy, download, offerLink, pickFile, warn } from "./files.js";
import { ReconnectingSocket } from "./socket.js";
import { addTouch, withCtrl } from "./touch.js";

const NARROWEST_TABLET = 500;
const MOUSE_MOVED = /^\x1b\[<35;\d+;\d+M$/;
const MOUSE_PAUSE = 100;
const { body } = document;

function show(state) {
  if (body.dataset.state === state) return;
  body.dataset.state = state;
  for (const part of document.querySelectorAll("[data-when]")) {
    part.hidden = !part.dataset.when.split(" ").includes(state);
  }
}

function takeTerminal(client) {
  const { terminal } = client;
  const connection = new ReconnectingSocket(() => `/ws?width=${terminal.cols}&height=${terminal.rows}`, hear);
  let zoom = 0;
  let moveTimer;

  function hear(kind, value) {
    if (kind === "bytes") {
      terminal.write(value);
      // The first few only set the terminal's modes.
      if (value.length > 200 && body.dataset.state !== "open") {
        show("open");
        connection.send("resize", { width: terminal.cols, height: terminal.rows });
        if (!document.querySelector("dialog[open]")) terminal.focus();
      }
    } else if (kind === "away") show("away");
    else if (kind === "closed") {
      show(value);
      document.getElementById("reopen").focus();
    } else if (kind === "deliver_file_start") download(value);
    else if (kind === "pick_file") pickFile();
    else if (kind === "open_url") offerLink(value.url);
  }

  function type(keys) {
    clearTimeout(moveTimer);
    const size = new Blob([JSON.stringify(["stdin", keys])]).size;
    if (size >= Number(body.dataset.longest)) warn(body.dataset.tooLong);
    // Each move would cost the teacher's computer a redraw, so only where it rests is sent.
    else if (MOUSE_MOVED.test(keys)) moveTimer = setTimeout(() => connection.send("stdin", keys), MOUSE_PAUSE);
    else connection.send("stdin", withCtrl(keys));
  }

  // Large enough to read, and small enough for 80 columns and 24 rows.
  function fit() {
    if (visualViewport.scale > 1.01) return;
    // A tablet's keyboard covers the page without making it smaller.
    body.style.height = `${visualViewport.height}px`;
    scrollTo(0, 0);
    const { clientWidth: width, clientHeight: height } = client.element;
    const usual = Math.min(Math.max(Math.min(width / 72, height / 44), 14), 22);
    const largest = Math.min(width / 50, height / 33);
    terminal.options.fontSize = Math.floor(Math.max(8, Math.min(usual + zoom, largest)));
    client.fit();
    return usual;
  }

  function zoomBy(step) {
    zoom = terminal.options.fontSize + step - fit();
    fit();
    terminal.focus();
  }

  client.socket = {
    send(message) {
      const [kind, value] = JSON.parse(message);
      if (kind === "stdin") type(value);
      else if (kind === "resize") connection.send(kind, value);
    },
  };
  // Without WebGL it has given up on the canvas too, and only that draws boxes without gaps.
  if (!terminal.element.querySelector(".xterm-text-layer")) {
    terminal.loadAddon(new client.canvasAddon.constructor());
  }
  // It would open any address in a reply at a stray click, and let the clipboard be read.
  client.weblinksAddon.dispose();
  terminal.options.linkHandler = { activate: (_, address) => offerLink(address) };
  terminal.parser.registerOscHandler(52, (data) => {
    const coded = data.split(";")[1];
    if (coded !== "?") copy(new TextDecoder().decode(Uint8Array.from(atob(coded), (it) => it.charCodeAt(0))));
    return true;
  });
  terminal.options.theme = { background: getComputedStyle(body).backgroundColor };
  // In a browser, ctrl+v pastes.
  terminal.attachCustomKeyEventHandler((event) => !(event.ctrlKey && !event.altKey && event.key === "v"));
  addTouch(terminal, type);

  visualViewport.addEventListener("resize", fit);
  document.getElementById("smaller").onclick = () => zoomBy(-1);
  document.getElementById("larger").onclick = () => zoomBy(1);
  document.getElementById("upload").addEventListener("click", () => terminal.focus());
  document.getElementById("reopen").onclick = () => {
    show("opening");
    connection.open();
  };
  for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = () => terminal.focus();
  window.terminal = terminal;
  fit();
  connection.open();
}

async function start() {
  // textual-serve's script starts itself on `load`, which must wait until the font can be measured.
  if (document.readyState !== "complete") await new Promise((done) => addEventListener("load", done));
  const faces = ["", "bold", "italic"].map((it) => document.fonts.load(`${it} 16px "Roboto Mono"`));
  await Promise.allSettled([import("./textual.js"), ...faces]);
  // xterm.js needs this only at odd zooms, and a browser that imitates a tablet reports it wrongly.
  if (Number.isInteger(devicePixelRatio)) delete ResizeObserverEntry.prototype.devicePixelContentBoxSize;
  window.takeTerminal = takeTerminal;
  window.onload();
}

// textual-serve's script would take options from the address.
history.replaceState(null, "", "/");
const isPhone = Math.min(screen.width, screen.height) < NARROWEST_TABLET;
if (isPhone) location.replace("/vote");
else start();
