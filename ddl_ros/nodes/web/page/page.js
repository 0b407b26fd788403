// Shows what the server says, and passes on what is tapped. The server decides what a tap means.

import { Line, newId } from "./line.js";
import { Outbox } from "./outbox.js";
import { Plan } from "./plan.js";

const SHORTEST = 0.3; // s of a stretch
const ASK_AGAIN = 2000; // ms
const ECHO = 500; // ms within which a click is only the browser's echo of a touch
const ADVICE_HINTS = {
  slower: "it was too fast",
  faster: "it was too slow",
  left: "the robot's left",
  right: "the robot's right",
  room: "it was too close",
};

const $ = (id) => document.getElementById(id);
const line = new Line(hear, lineChanged);
const outbox = new Outbox(line);
const drawing = new Plan($("plan"), pick);

let state = null; // as last heard while the robot was ready
let isReady = false;
let reading = null; // of the latest run's clock
let runs = []; // the latest first
const critiques = new Map(); // by tap: recorded ones, and those that were refused
let tab = "path";
let chosen = ""; // the ID of an earlier run that is being looked at
let stretch = null;
let plan = { run: "" };
let stopping = null; // a stop that is not yet confirmed
let errand = "";

const shownRun = () => runs.find((run) => run.id === chosen) ?? runs[0];
const isLive = () => Boolean(state?.watching);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// News

function hear(message) {
  if (message.state) hearState(message.state);
  if (message.reading) reading = message.reading;
  if (message.runs) {
    if (message.runs[0]?.id !== runs[0]?.id && !chosen) stretch = null;
    runs = message.runs;
    fill($("runs"), runs.map((run) => [run.id, `Run ${run.number}: ${run.ending.toLowerCase()}, ${Math.round(run.duration)} s`]));
  }
  for (const critique of message.critiques ?? []) critiques.set(critique.tap, critique);
  if (message.answer) hearAnswer(message.answer);
  if (message.critiques || message.answer) listCritiques();
  show();
}

function hearState(news) {
  isReady = news.ready;
  $("who").textContent = `You are ${news.teacher}`;
  if (!$("advice").children.length) addAdvice(news.advice);
  if (!news.ready && !news.running) return;
  if (news.watching && (!isLive() || news.run !== state.run)) {
    [chosen, stretch, tab] = ["", null, "path"];
    $("places").value = "";
    tell("");
    navigator.wakeLock?.request("screen").catch(() => {});
  }
  if (isLive() && !news.watching && critiques.size) tell("The robot's answers are under “What you said”.", "waiting");
  state = news;
  const places = state.errands?.places ?? [];
  fill($("places"), [["", places.length ? "Choose a place" : "Where it was shown to go"], ...places.map((name) => [name, name])]);
}

function hearAnswer(answer) {
  const isRefused = answer.result === "refused";
  const item = outbox.settle(answer);
  if (item?.request.kind === "critique") {
    tell(isRefused ? `${item.label} did not count. ${answer.text}` : `✓ ${item.label}. ${answer.text}`, answer.result);
    if (!critiques.has(answer.id)) {
      const order = Math.max(0, ...[...critiques.values()].map((each) => each.order));
      critiques.set(answer.id, { said: item.label, comment: item.request.comment, answer: answer.text, isRefused, order });
    }
  } else if (item || answer.id === errand) {
    tell(answer.text, isRefused || answer.result === "later" ? "refused" : "done");
  } else if (answer.id === stopping?.id) {
    stopping = null;
    tell(answer.text, answer.result);
  } else if (answer.id === plan.id && answer.result !== "later") {
    plan = { ...plan, drawn: answer.plan, trouble: answer.text };
  }
}

function lineChanged() {
  if (line.state === "ended") outbox.clear();
  if (stopping) sendStop();
  outbox.startAgain();
  show();
}

// Taps

// A thumb that is not looked at slides or lingers, and a browser calls that no click. `act` gets its landing.
function onTap(button, act) {
  let landing = null;
  let lifted = -Infinity;
  const land = (event) => {
    if (event.cancelable) event.preventDefault();
    landing = event;
    button.classList.add("pressed");
  };
  button.addEventListener("touchstart", land, { passive: false });
  button.addEventListener("touchcancel", () => button.classList.remove("pressed"));
  button.addEventListener("touchend", (event) => {
    button.classList.remove("pressed");
    if (landing && !button.disabled) act(landing);
    [landing, lifted] = [null, event.timeStamp];
  });
  button.onclick = (event) => event.timeStamp - lifted > ECHO && act(event);
}

function madeAt(event) {
  return line.now() - Math.max(0, performance.now() - event.timeStamp) / 1000;
}

function critique(event, score, advice, label) {
  const request = { kind: "critique", id: newId(), made: madeAt(event), score, advice, comment: "" };
  if (!isLive()) request.comment = $("comment").value.toWellFormed?.() ?? $("comment").value;
  request.run = (isLive() ? state.run : shownRun()?.id) ?? "";
  if (!isLive() && (chosen || stretch)) {
    Object.assign(request, { pinned: true, start: stretch?.[0] ?? 0, end: stretch?.[1] ?? 0 });
  } else if (reading?.run === request.run) {
    Object.assign(request, { seen: reading.time, elapsed: reading.elapsed });
  }
  if (request.comment) $("comment").value = "";
  $("comment").blur();
  navigator.vibrate?.(30);
  outbox.add(request, label);
  tell(line.state === "up" && isReady ? `${label}: sending …` : `${label}: kept on this phone, and not yet sent.`, "waiting");
  listCritiques();
  show();
}

function retract(critique) {
  const request = { kind: "retract", id: newId(), made: line.now(), critique: critique.id, restore: critique.retracted };
  outbox.add(request, critique.said);
  listCritiques();
  show();
}

function sendStop() {
  if (line.send(stopping)) tell("Telling the robot to stop …", "waiting");
  else tell("Your STOP may NOT have reached the robot. Call out, or use its own stop button.", "refused");
}

function pick(ends) {
  const run = shownRun();
  const within = (time) => Math.round(10 * Math.min(Math.max(time, 0), run.duration)) / 10;
  const [start, end] = (ends ?? [0, 0]).map(within).sort((one, other) => one - other);
  stretch = end - start >= SHORTEST ? [start, end] : null;
  show();
}

function addAdvice(words) {
  for (const [advice, label] of Object.entries(words)) {
    const button = Object.assign(document.createElement("button"), { textContent: label });
    button.append(Object.assign(document.createElement("small"), { textContent: ADVICE_HINTS[advice] ?? "" }));
    button.dataset.advice = advice;
    onTap(button, (event) => critique(event, -1, advice, label));
    $("advice").append(button);
  }
}

onTap($("good"), (event) => critique(event, 1, "", "Good"));
onTap($("bad"), (event) => critique(event, -1, "", "Bad"));
onTap($("stop"), (event) => {
  stopping = { kind: "stop", id: newId(), made: madeAt(event), run: state.run };
  navigator.vibrate?.(200);
  sendStop();
});
$("go").onclick = (event) => {
  errand = newId();
  if (line.send({ kind: "send", id: errand, made: madeAt(event), place: $("places").value })) tell("Sending the robot …", "waiting");
};
$("runs").onchange = () => {
  chosen = $("runs").selectedIndex ? $("runs").value : "";
  pick(null);
};
$("places").onchange = show;
$("whole").onclick = () => pick(null);
$("from").oninput = () => pick([Math.min($("from").valueAsNumber, $("to").valueAsNumber - 2 * SHORTEST), $("to").valueAsNumber]);
$("to").oninput = () => pick([$("from").valueAsNumber, Math.max($("to").valueAsNumber, $("from").valueAsNumber + 2 * SHORTEST)]);
$("comment").onkeydown = (event) => event.key === "Enter" && $("comment").blur();
for (const button of document.querySelectorAll("[data-tab]")) {
  button.onclick = () => {
    tab = button.dataset.tab;
    show();
  };
}

// Showing. Whatever comes from the server goes in as text, never as markup.

function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function fill(select, options) {
  if (select.dataset.options === JSON.stringify(options)) return;
  select.dataset.options = JSON.stringify(options);
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
}

function tell(text, result = "done") {
  $("notice").textContent = text;
  $("notice").className = result;
}

function listCritiques() {
  const requests = outbox.items.map((item) => item.request);
  const unsent = outbox.items
    .filter(({ request }) => request.kind === "critique" && !critiques.has(request.id))
    .map(({ request, label }) => [request.id, { said: label, comment: request.comment, answer: "Not yet sent." }]);
  const listed = [...[...critiques].sort(([, one], [, other]) => one.order - other.order), ...unsent].reverse();
  for (const [at, [tap, each]] of listed.entries()) {
    const item = $(`tap-${tap}`) ?? $("critique").content.firstElementChild.cloneNode(true);
    item.id = `tap-${tap}`;
    if ($("critiques").children[at] !== item) $("critiques").insertBefore(item, $("critiques").children[at] ?? null);
    const button = item.querySelector("button");
    item.className = each.retracted || each.isRefused ? "void" : "";
    write(item.querySelector("b"), each.said);
    write(item.querySelector("span"), each.about ?? "");
    write(item.querySelector("q"), each.comment);
    write(item.querySelector("p"), each.retracted ? "Taken back, so it no longer counts." : each.answer);
    write(button, each.retracted ? "Restore" : "Take back");
    button.hidden = !each.id;
    button.disabled = requests.some((request) => request.critique === each.id);
    button.onclick = () => retract(each);
  }
  $("nothing").hidden = listed.length > 0;
  write($("tab-mine"), listed.length ? `What you said (${listed.length})` : "What you said");
}

function trouble() {
  if (line.state === "ended") return "This link has been ended. Ask whoever runs the session for a new QR code.";
  if (line.state === "connecting" || (line.state === "up" && isReady)) return "";
  const cause = line.state === "up" ? "The robot is not ready." : "Cut off from the robot. Check your Wi\u2011Fi.";
  const stop = isLive() && line.state !== "up" ? " STOP will not work." : "";
  const count = outbox.items.length;
  const kept = count ? ` ${counted(count, "tap")} will be sent later.` : state ? " Your taps are kept, and sent later." : "";
  return cause + stop + kept + (outbox.isKept ? "" : " Do not close this page.");
}

function about() {
  const run = shownRun();
  if (isLive()) return state.why_not || "Your tap is about what it has just done";
  if (!run) return "These work once the robot drives";
  if (stretch) return run.why_not || "Your tap is about the yellow part";
  return run.why_not || `Your tap is about all of run ${run.number}`;
}

function showReview(run) {
  const isAnswered = plan.drawn || plan.trouble;
  if (plan.run !== run.id) plan = { run: run.id, id: newId(), asked: 0 };
  else if (isAnswered) plan.asked = Infinity;
  if (Date.now() - plan.asked > ASK_AGAIN && line.send({ kind: "plan", id: plan.id, run: run.id })) plan.asked = Date.now();
  drawing.show(plan.drawn ?? null, stretch);
  const hint = stretch ? "" : "Drag along the blue path to pick a part of it.";
  write($("plan-note"), plan.drawn ? hint : plan.trouble || "Drawing the path …");
  if ($("runs").value !== run.id && document.activeElement !== $("runs")) $("runs").value = run.id;
  $("whole").hidden = !stretch;
  $("from").max = $("to").max = Math.round(10 * run.duration) / 10;
  [$("from").value, $("to").value] = stretch ?? [0, run.duration];
}

function show() {
  const run = shownRun();
  const isIn = Boolean(state) && line.state !== "ended";
  const words = { connecting: "Connecting …", up: isReady ? "Connected" : "Not ready", down: "Cut off", ended: "Ended" };
  write($("line"), words[line.state]);
  $("line").className = line.state === "up" && isReady ? "up" : "";
  write($("banner"), trouble());
  $("banner").hidden = !trouble();
  $("live").hidden = !isIn || !isLive();
  $("after").hidden = !isIn || isLive();
  document.querySelector("footer").hidden = !isIn;
  document.querySelector("main").hidden = !isIn;
  if (!isIn) return;

  const lately = line.state === "up" ? state.headline : "The robot may still be driving";
  write($("headline"), state.running ? lately : "The run has ended");
  write($("stop"), line.state === "up" ? "STOP the robot" : "STOP is cut off");
  $("stop").classList.toggle("down", line.state !== "up");
  $("progress").value = reading?.run === state.run ? reading.progress : 0;
  for (const button of document.querySelectorAll("[data-tab]")) {
    button.setAttribute("aria-selected", button.dataset.tab === tab);
    $(button.dataset.tab).hidden = button.dataset.tab !== tab;
  }
  $("welcome").hidden = Boolean(run);
  $("review").hidden = !run;
  write($("waiting"), state.headline === "Ready" ? "Waiting for the first run …" : `${state.headline} …`);
  if (run && !isLive()) showReview(run);
  $("tab-send").hidden = !state.errands;
  const isUnchosen = $("places").length > 1 && !$("places").value;
  $("go").disabled = line.state !== "up" || isUnchosen || Boolean(state.errands?.why_not);
  write($("go-note"), state.errands?.why_not || "It sets off as soon as you tap. Keep it in sight.");

  write($("about"), about());
  $("comment").hidden = isLive() || !run;
  const isClosed = isLive() ? state.why_not : !run || run.why_not;
  for (const button of $("pad").querySelectorAll("button")) button.disabled = Boolean(isClosed) && line.state === "up";
}

listCritiques();
