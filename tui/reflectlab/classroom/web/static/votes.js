// The phone's page. The server sends each state of the vote as HTML, with all text escaped.

import "./menu.js";
import { ReconnectingSocket } from "./socket.js";

const poll = document.getElementById("poll");
const away = document.getElementById("away");

function hear(kind, value) {
  away.hidden = kind !== "away";
  if (kind === "closed") document.getElementById("closed").hidden = false;
  if (kind === "bytes") {
    const read = poll.querySelector(".about")?.scrollTop ?? 0;
    poll.innerHTML = new TextDecoder().decode(value);
    poll.querySelector(".about")?.scrollTo(0, read);
  }
}

poll.addEventListener("click", (event) => {
  const choice = event.target.closest("button[name=choice]");
  if (!choice) return;
  event.preventDefault();
  const body = new URLSearchParams({ number: choice.form.number.value, choice: choice.value });
  fetch("/vote", { method: "POST", body, redirect: "manual" }).catch(() => hear("away"));
});

new ReconnectingSocket(() => "/polls", hear).open();
