// What has been tapped and not yet answered. It is kept on the phone, and sent in order until it is.

const REPEAT = 3000; // ms without an answer
const LATER = 500; // ms after being asked to wait

export class Outbox {
  constructor(line) {
    this.line = line;
    this.prefix = `ddl ${location.pathname.slice(1, 9)} `; // one phone may hold several people's links
    this.items = this.stored().map((key) => JSON.parse(localStorage.getItem(key)));
    this.items.sort((one, other) => one.request.made - other.request.made);
    this.due = 0;
    this.isKept = true; // false once the browser has refused to store something
    setInterval(() => this.deliver(), LATER / 2);
  }

  // `label` is what the page calls it meanwhile.
  add(request, label) {
    const item = { request, label };
    this.items.push(item);
    try {
      localStorage.setItem(this.prefix + request.id, JSON.stringify(item));
    } catch {
      this.isKept = false;
    }
    this.deliver();
  }

  // The item that an answer settles, if it does.
  settle(answer) {
    const item = this.items.find((each) => each.request.id === answer.id);
    if (!item) return null;
    if (answer.result === "later") {
      this.due = Date.now() + LATER;
      return null;
    }
    this.items = this.items.filter((each) => each !== item);
    for (const key of this.stored()) if (key === this.prefix + answer.id) localStorage.removeItem(key);
    this.startAgain();
    return item;
  }

  startAgain() {
    this.due = 0;
    this.deliver();
  }

  clear() {
    this.items = [];
    for (const key of this.stored()) localStorage.removeItem(key);
  }

  deliver() {
    const isDue = Date.now() >= this.due || this.due - Date.now() > REPEAT;
    if (this.items.length && isDue && this.line.send(this.items[0].request)) this.due = Date.now() + REPEAT;
  }

  stored() {
    try {
      return Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    } catch {
      return [];
    }
  }
}
