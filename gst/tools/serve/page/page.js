// Whatever comes from the user or the server is set as text, never as HTML.
const MP3 = "audio/mpeg";
const $ = (id) => document.getElementById(id);
let current = new AbortController();

function tell(text, isError = false) {
  $("status").textContent = text;
  $("status").className = isError ? "error" : "";
}

async function call(route, options = {}) {
  const headers = { Authorization: `Bearer ${$("key").value}`, "Content-Type": "application/json" };
  const response = await fetch(`v1/audio/${route}`, { ...options, headers });
  if (response.status === 401) $("key-row").hidden = false;
  if (!response.ok) throw new Error((await response.json()).error.message);
  return response;
}

function showStyle() {
  $("style-row").hidden = $("voice").selectedOptions[0]?.dataset.takesStyle !== "true";
}

async function listVoices() {
  const { voices } = await (await call("voices")).json();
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

// Plays the audio as it arrives, and returns all of it.
async function stream(response) {
  const source = new MediaSource();
  const reader = response.body.getReader();
  const chunks = [];
  play(source);
  await next(source, "sourceopen");
  const buffer = source.addSourceBuffer(MP3);
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    chunks.push(read.value);
    // The buffer holds some minutes. Past that, what was heard makes room.
    while (buffer.buffered.length && buffer.buffered.end(0) > $("audio").currentTime + 300) {
      await next($("audio"), "timeupdate");
    }
    buffer.appendBuffer(read.value);
    await next(buffer, "updateend");
  }
  source.endOfStream();
  return new Blob(chunks, { type: MP3 });
}

async function speak() {
  current.abort();
  const { signal } = (current = new AbortController());
  const body = JSON.stringify({
    input: $("text").value,
    voice: $("voice").value,
    speed: $("speed").valueAsNumber,
    instructions: $("style").value,
  });
  const canStream = window.MediaSource?.isTypeSupported(MP3);
  $("save").hidden = true;
  tell("Speaking…");
  try {
    const response = await call("speech", { method: "POST", body, signal });
    const file = await (canStream ? stream(response) : response.blob());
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
$("voice").addEventListener("change", showStyle);
$("key").addEventListener("change", refresh);
refresh();
