// A websocket that finds the class again by itself, after a sleep or a restart.

const BEAT = 4000;
const LONGEST_SILENCE = 20000;

export class ReconnectingSocket {
  // `hear` takes a kind and a value. Besides the server's kinds, it gets "bytes" and "away".
  constructor(path, hear) {
    this.path = path;
    this.hear = hear;
    setInterval(() => this.beat(), BEAT);
  }

  open() {
    this.disconnect();
    const socket = new WebSocket(location.origin.replace("http", "ws") + this.path());
    this.socket = socket;
    this.askedAt = Date.now();
    socket.binaryType = "arraybuffer";
    socket.onclose = () => this.lost();
    socket.onmessage = ({ data }) => {
      this.askedAt = null;
      if (typeof data !== "string") return this.hear("bytes", new Uint8Array(data));
      const [kind, value] = JSON.parse(data);
      if (kind === "closed") this.disconnect();
      if (kind === "closed" && value === "removed") location.replace("/");
      else this.hear(kind, value);
    };
  }

  send(...message) {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  disconnect() {
    clearTimeout(this.retry);
    if (!this.socket) return;
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.socket = null;
  }

  // After a sleep, a dead socket can look open for minutes.
  beat() {
    if (!this.socket) return;
    this.askedAt ??= Date.now();
    if (Date.now() - this.askedAt > LONGEST_SILENCE) this.lost();
    else this.send("ping", 0);
  }

  lost() {
    this.disconnect();
    this.hear("away");
    // At different moments, so that a whole room does not come back in one.
    this.retry = setTimeout(() => this.reconnect(), 300 + Math.random() * 1500);
  }

  async reconnect() {
    const answer = await fetch("/joined").catch(() => null);
    if (answer?.status === 403) location.replace("/");
    else if (answer?.ok) this.open();
    else this.lost();
  }
}
