"use strict";
const LEAD_S = 1; // played on either side of an event, to hear it in its sentence
const CLOSEST_PX_PER_S = 100;
const FIRST_VIEW_S = 60;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const player = byId("player");

function bytes(base64) {
  const text = atob(base64);
  const found = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) found[index] = text.charCodeAt(index);
  return found;
}

function colourOf(name) {
  const key = document.querySelector(`.key.${name}`);
  return getComputedStyle(key).getPropertyValue("--colour").trim();
}

player.src = URL.createObjectURL(new Blob([bytes(byId("sound").textContent)], { type: "audio/mpeg" }));
const regions = WaveSurfer.Regions.create();
// With its heights given, the waveform needs no decoding, however long the recording is.
const waveform = WaveSurfer.create({
  container: "#waveform",
  media: player,
  peaks: [Float32Array.from(bytes(data.heights), (height) => height / 255)],
  duration: data.duration_s,
  height: 110,
  waveColor: "#55606b",
  progressColor: "#1d2329",
  plugins: [regions, WaveSurfer.Timeline.create()],
});

function play(event) {
  waveform.play(Math.max(0, event.start_s - LEAD_S), Math.min(data.duration_s, event.end_s + LEAD_S));
}

/** The scores under the part of the waveform that is in view; each column shows its highest. */
function drawScores() {
  const canvas = byId("scores");
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const pxPerS = waveform.getWrapper().clientWidth / data.duration_s;
  const scroll = waveform.getScroll();
  const y = (score) => (height - 6) * (1 - score) + 5;
  const indexAt = (x) => Math.floor(((x + scroll) / pxPerS - data.first_s) / data.step_s);
  const stride = Math.ceil(1 / (pxPerS * data.step_s));
  const last = Math.min(data.scores.length - 1, indexAt(width) + 1);
  pen.beginPath();
  for (let index = Math.max(0, indexAt(0)); index <= last; index += stride) {
    const x = (data.first_s + index * data.step_s) * pxPerS - scroll;
    pen.lineTo(x, y(Math.max(...data.scores.slice(index, index + stride))));
  }
  [pen.strokeStyle, pen.lineWidth] = [colourOf("event"), 1.4];
  pen.stroke();
  [pen.fillStyle, pen.font] = ["#55606b", "11px system-ui"];
  for (let x = 0; x < width; x += 8) pen.fillRect(x, y(data.threshold), 4, 0.6);
  pen.fillRect(0, y(0), width, 0.6);
  pen.fillText("1", 0, y(1) + 6);
  pen.fillText("0", 0, y(0) - 3);
}

function zoom() {
  const whole = byId("waveform").clientWidth / data.duration_s;
  const closest = Math.max(CLOSEST_PX_PER_S, 2 * whole);
  waveform.zoom(byId("zoom").value > 0 ? whole * (closest / whole) ** byId("zoom").value : 0);
}

waveform.once("ready", () => {
  if (data.duration_s > FIRST_VIEW_S) {
    const widest = (CLOSEST_PX_PER_S * data.duration_s) / byId("waveform").clientWidth;
    byId("zoom").value = Math.log(data.duration_s / FIRST_VIEW_S) / Math.log(widest);
    zoom();
  }
  const colours = {};
  for (const event of data.events) {
    const color = (colours[event.type] ??= `${colourOf(event.type)}55`);
    const region = regions.addRegion({ start: event.start_s, end: event.end_s, color, drag: false, resize: false });
    region.on("click", (click) => {
      click.stopPropagation();
      play(event);
    });
  }
  document.querySelectorAll("#events button").forEach((button, index) => {
    button.onclick = () => play(data.events[index]);
  });
  byId("zoom").oninput = zoom;
  for (const change of ["scroll", "redrawcomplete"]) waveform.on(change, drawScores);
  drawScores();
  document.body.dataset.ready = "true";
});
