// The connection to the server. It comes back by itself, and knows the server's time.

const SILENCE = 2000; // ms without a message, after which the page is cut off
const PATIENCE = 4000; // ms that an attempt to connect is given
const RETRY = 500; // ms
const ENDED = 4403;

export class Line {
  // `hear` gets each message, and `changed` is called whenever `state` has changed.
  constructor(hear, changed) {
    this.hear = hear;
    this.changed = changed;
    this.state = "connecting"; // or up, down or ended
    this.offsets = [];
    this.connect();
    setInterval(() => this.check(), RETRY / 2);
    document.addEventListener("visibilitychange", () => this.check());
  }

  // Seconds by the server's clock. A message only ever arrives late, so the quickest one tells the most.
  now() {
    return Date.now() / 1000 + (this.offsets.length ? Math.max(...this.offsets) : 0);
  }

  send(message) {
    const isOpen = this.state === "up" && this.socket?.readyState === WebSocket.OPEN;
    if (isOpen) this.socket.send(JSON.stringify(message));
    return isOpen;
  }

  connect() {
    this.since = Date.now();
    this.socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"));
    this.socket.onmessage = (event) => {
      const message = JSON.parse(event.data);
      this.since = Date.now();
      this.offsets = [...this.offsets.slice(-39), message.time - this.since / 1000];
      this.become("up");
      this.hear(message);
    };
    this.socket.onclose = (event) => {
      const wasRefused = this.state !== "up";
      this.drop(event.code === ENDED ? "ended" : "down");
      if (wasRefused) this.askWhy();
    };
  }

  // A socket that has lost its network stays open for minutes, so silence counts as its end.
  check() {
    const waited = Math.abs(Date.now() - this.since);
    if (this.socket && waited > (this.state === "up" ? SILENCE : PATIENCE)) this.drop("down");
    else if (!this.socket && waited > RETRY && this.state !== "ended" && !document.hidden) this.connect();
  }

  drop(state) {
    if (this.socket) {
      this.socket.onmessage = this.socket.onclose = null;
      this.socket.close();
    }
    this.socket = null;
    this.since = Date.now();
    this.become(state);
  }

  // A browser does not tell why a socket was refused, but it does for a page.
  async askWhy() {
    const response = await fetch(location.href, { method: "HEAD" }).catch(() => null);
    if (response?.status === 403) this.drop("ended");
  }

  become(state) {
    if (state === this.state) return;
    this.state = state;
    this.changed();
  }
}

export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
