// Whatever comes from the user or the server is set as text, never as HTML.
const MP3 = "audio/mpeg";
const $ = (id) => document.getElementById(id);
let current = new AbortController();
let words = []; // each with its `start` in seconds and its `element`, in the order of speech
let unmarked = { node: new Text(), offset: 0 }; // the transcript after its last word

function tell(text, isError = false) {
  $("status").textContent = text;
  $("status").className = isError ? "error" : "";
}

async function call(route, options = {}) {
  const headers = { Authorization: `Bearer ${$("key").value}`, "Content-Type": "application/json" };
  const response = await fetch(route, { ...options, headers });
  if (response.status === 401) $("key-row").hidden = false;
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response;
}

function showStyle() {
  $("style-row").hidden = $("voice").selectedOptions[0]?.dataset.takesStyle !== "true";
}

async function listVoices() {
  const { voices } = await (await call("v1/audio/voices")).json();
  $("voice").replaceChildren(...voices.map((voice) => {
    const option = new Option(voice.name, voice.id);
    option.dataset.takesStyle = voice.takes_instructions;
    return option;
  }));
  showStyle();
  tell("");
}

function play(source) {
  URL.revokeObjectURL($("audio").src);
  $("audio").src = URL.createObjectURL(source);
  $("audio").hidden = false;
  // If the browser will not start by itself, its controls still do.
  $("audio").play().catch(() => {});
}

const next = (target, event) => new Promise((go) => target.addEventListener(event, go, { once: true }));

function startTranscript(text) {
  words = [];
  unmarked = { node: new Text(text), offset: 0 };
  $("transcript").replaceChildren(unmarked.node);
  $("transcript").hidden = false;
}

// The server counts code points, and the DOM counts UTF-16 units.
function addWord({ word, offset, start_time: start }) {
  if (offset < unmarked.offset) return;
  const distance = offset - unmarked.offset;
  const gap = [...unmarked.node.data.slice(0, 2 * distance)].slice(0, distance).join("");
  const node = unmarked.node.splitText(gap.length);
  const element = document.createElement("span");
  unmarked = { node: node.splitText(word.length), offset: offset + [...word].length };
  node.replaceWith(element);
  element.append(node);
  element.addEventListener("click", () => ($("audio").currentTime = start));
  words.push({ start, element });
}

function highlightWord() {
  const { currentTime, ended } = $("audio");
  const spoken = ended ? null : words.findLast((word) => word.start <= currentTime)?.element;
  const marked = $("transcript").querySelector("[aria-current]");
  if (spoken === marked) return;
  marked?.removeAttribute("aria-current");
  spoken?.setAttribute("aria-current", "true");
  if (spoken) $("transcript").scrollTop = spoken.offsetTop - $("transcript").clientHeight / 2;
}

// The event "timeupdate" comes too seldom for short words.
function followAudio() {
  highlightWord();
  if (!$("audio").paused) requestAnimationFrame(followAudio);
}

// Yields the audio of each line of the response, and adds its words to the transcript.
async function* readChunks(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (unfinished + read.value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) {
      const { audio, timestamps, error } = JSON.parse(line);
      if (error) throw new Error(error.message);
      timestamps.forEach(addWord);
      yield Uint8Array.from(atob(audio), (byte) => byte.charCodeAt(0));
    }
  }
}

// Plays the audio as it arrives, and returns all of it.
async function stream(response) {
  const source = new MediaSource();
  const chunks = [];
  play(source);
  await next(source, "sourceopen");
  const buffer = source.addSourceBuffer(MP3);
  for await (const chunk of readChunks(response)) {
    chunks.push(chunk);
    // The buffer holds some minutes. Past that, what was heard makes room.
    while (buffer.buffered.length && buffer.buffered.end(0) > $("audio").currentTime + 300) {
      await next($("audio"), "timeupdate");
    }
    buffer.appendBuffer(chunk);
    await next(buffer, "updateend");
  }
  source.endOfStream();
  return new Blob(chunks, { type: MP3 });
}

async function download(response) {
  const chunks = [];
  for await (const chunk of readChunks(response)) chunks.push(chunk);
  return new Blob(chunks, { type: MP3 });
}

async function speak() {
  current.abort();
  const { signal } = (current = new AbortController());
  const input = $("text").value;
  const body = JSON.stringify({
    input,
    stream: true,
    voice: $("voice").value,
    speed: $("speed").valueAsNumber,
    instructions: $("style").value,
  });
  const canStream = window.MediaSource?.isTypeSupported(MP3);
  $("save").hidden = true;
  tell("Speaking…");
  try {
    const response = await call("dev/captioned_speech", { method: "POST", body, signal });
    startTranscript(input);
    const file = await (canStream ? stream(response) : download(response));
    if (!canStream) play(file);
    URL.revokeObjectURL($("save").href);
    $("save").href = URL.createObjectURL(file);
    $("save").hidden = false;
    tell("Done.");
  } catch (error) {
    if (!signal.aborted) tell(error.message, true);
  }
}

const refresh = () => listVoices().catch((error) => tell(error.message, true));

$("form").addEventListener("submit", (event) => {
  event.preventDefault();
  speak();
});
$("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("form").requestSubmit();
});
$("audio").addEventListener("play", followAudio);
$("audio").addEventListener("timeupdate", highlightWord);
$("voice").addEventListener("change", showStyle);
$("key").addEventListener("change", refresh);
refresh();
