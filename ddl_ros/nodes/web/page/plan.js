// A run's path among the walls, seen from above. A finger picks a stretch of it.

const MARGIN = 26; // px around the path
const AROUND = 80; // cm of its surroundings, at least
const REACH = 48; // px from the path within which a touch is on it
const TOUCH = 1.5; // s to either side that a touch without a drag picks

export class Plan {
  // `pick` gets the times of a stretch's two ends in either order, or null for none.
  constructor(canvas, pick) {
    this.canvas = canvas;
    this.plan = this.stretch = null;
    let first = null;
    canvas.onpointerdown = (event) => {
      first = this.timeAt(event, REACH);
      canvas.setPointerCapture(event.pointerId);
      pick(first === null ? null : [first - TOUCH, first + TOUCH]);
    };
    canvas.onpointermove = (event) => {
      const last = first === null ? null : this.timeAt(event, Infinity);
      if (last !== null && Math.abs(last - first) > TOUCH / 2) pick([first, last]);
    };
    canvas.onpointerup = canvas.onpointercancel = () => (first = null);
    // Otherwise the browser can take a quick drag for a fling, and the next tap for the end of that.
    canvas.addEventListener("touchstart", (event) => event.cancelable && event.preventDefault(), { passive: false });
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  show(plan, stretch) {
    if (plan === this.plan && stretch === this.stretch) return;
    this.plan = plan;
    this.stretch = stretch;
    this.draw();
  }

  timeAt(event, reach) {
    if (!this.plan) return null;
    const box = this.canvas.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    const distances = this.plan.path.map(this.place).map((point) => Math.hypot(point[0] - x, point[1] - y));
    const least = Math.min(...distances);
    return least > reach ? null : this.plan.times[distances.indexOf(least)];
  }

  // From centimetres to pixels, with a quarter turn if the path is larger that way.
  fit(width, height) {
    const fits = [([x, y]) => [x, -y], ([x, y]) => [-y, -x]].map((turn) => {
      const points = this.plan.path.map(turn);
      const [across, down] = [0, 1].map((axis) => {
        const values = points.map((point) => point[axis]);
        const [low, high] = [Math.min(...values), Math.max(...values)];
        return { middle: (low + high) / 2, size: high - low + 2 * AROUND };
      });
      const scale = Math.max(0.001, Math.min((width - MARGIN) / across.size, (height - MARGIN) / down.size));
      const place = (point) => {
        const [x, y] = turn(point);
        return [width / 2 + scale * (x - across.middle), height / 2 + scale * (y - down.middle)];
      };
      return { scale, place };
    });
    return fits[fits[1].scale > 1.1 * fits[0].scale ? 1 : 0];
  }

  draw() {
    const { canvas, plan, stretch } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    if (!plan) return;
    const pen = canvas.getContext("2d");
    const colour = (name) => getComputedStyle(canvas).getPropertyValue(`--${name}`);
    const { scale, place } = this.fit(width, height);
    this.place = place;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.lineCap = pen.lineJoin = "round";
    pen.font = "bold 13px system-ui, sans-serif";
    pen.textAlign = "center";

    const stroke = (points, name, thickness) => {
      pen.strokeStyle = colour(name);
      pen.lineWidth = thickness;
      pen.beginPath();
      for (const point of [points[0], ...points]) if (point) pen.lineTo(...point);
      pen.stroke();
    };
    const mark = ([x, y], text, name, rise) => {
      const at = [Math.min(Math.max(x, 22), width - 22), Math.max(y - rise, 12)];
      stroke([[x, y], [x + 0.1, y]], name, 12);
      pen.strokeStyle = colour("paper");
      pen.lineWidth = 4;
      pen.strokeText(text, ...at);
      pen.fillStyle = colour(name);
      pen.fillText(text, ...at);
    };

    const grain = Math.max(2, 9 * scale);
    pen.fillStyle = colour("wall");
    for (const [x, y] of plan.walls.map(place)) pen.fillRect(x - grain / 2, y - grain / 2, grain, grain);
    const path = plan.path.map(place);
    if (stretch) {
      stroke(path.filter((_, at) => stretch[0] <= plan.times[at] && plan.times[at] <= stretch[1]), "picked", 18);
    }
    stroke(path, "accent", 5);
    for (const point of plan.contacts) mark(place(point), "Bump", "stop", 12);
    mark(path[0], "Start", "ink", 13);
    mark(path[path.length - 1], "End", "ink", -23);
  }
}
