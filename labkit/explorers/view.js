// Draws the frames that Python computes, and reports the pointer. It does no arithmetic of the lab.

function draw(view, frame) {
  if (!view.firstChild) {
    view.innerHTML = `<p role="status"><span></span> <strong></strong></p>
      <p class="labkit-waiting">${frame.waiting ?? ""}</p><div class="labkit-panels"></div>`;
  }
  view.querySelector("span").textContent = frame.status;
  view.querySelector("strong").textContent = frame.alarm;
  view.querySelector(".labkit-panels").innerHTML = frame.panels;
}

// Report a drag as the places where it began and is now, in fractions of the plot.
function followDrags(view, report) {
  const onHandle = (event) => event.target.matches(".labkit-handle");
  const place = (event) => {
    const box = view.querySelector(".labkit-plot > rect").getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (box.bottom - event.clientY) / box.height];
  };
  let drag = null;
  view.onpointerdown = (event) => {
    if (!onHandle(event)) return;
    drag = { began: event.timeStamp, from: place(event) };
    view.setPointerCapture(event.pointerId);
    event.preventDefault();
  };
  view.onpointermove = (event) => {
    if (drag) report({ ...drag, to: place(event) });
  };
  view.onpointerup = view.onpointercancel = () => {
    drag = null;
  };
  const holdThePage = (event) => {
    if (onHandle(event)) event.preventDefault();
  };
  view.addEventListener("touchstart", holdThePage, { passive: false });
}

// Dragging a point or a slider does not take the focus, and a box sends its text only on losing it.
function leaveTheBox({ target }) {
  const focused = target.getRootNode().activeElement;
  if (focused !== target && focused?.matches(".labkit-live input")) focused.blur();
}

// A slider keeps plain keys, or Notebook 7 would take its arrows, and "dd" would delete its cell.
// Shortcuts such as Ctrl+S are Jupyter's, which reads this mark when the key reaches the document.
function shareTheKeys(event) {
  if (!event.target.matches?.(".labkit-live [role=slider]")) return;
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  const runsTheCell = event.shiftKey && event.key === "Enter";
  event.target.toggleAttribute("data-lm-suppress-shortcuts", !hasModifier && !runsTheCell);
}

// ipywidgets stops every key at a box. That is right for Ctrl+Z, but Ctrl+S has to reach Jupyter.
function passOnSave(event) {
  const isSave = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "s";
  if (!isSave || !event.target.matches("input[type=text]")) return;
  const copy = new KeyboardEvent("keydown", event);
  event.currentTarget.dispatchEvent(copy);
  if (copy.defaultPrevented) event.preventDefault();  // or the browser would save the page too
}

// ipywidgets leaves a slider's handle without a name. Each takes that of the box beside it.
function nameSliders(view, controls) {
  const boxes = controls.filter((control) => control.get("_model_name") === "TextModel");
  const handles = view.closest(".labkit-live")?.querySelectorAll("[role=slider]") ?? [];
  handles.forEach((handle, i) => {
    handle.setAttribute("aria-label", boxes[i].get("description"));
    handle.setAttribute("aria-valuetext", boxes[i].get("value"));
  });
}

// Whether a control has moved since Python drew this frame.
function isBehind(frame, controls) {
  return controls.some((control) => {
    const [trait, drawn] = frame.controls[control.model_id];
    return control.get(trait) !== drawn;
  });
}

// In a notebook. ipywidgets keeps one change in flight and merges the rest, so nothing queues.
async function render({ model, el }) {
  el.classList.add("labkit-view");
  const ids = Object.keys(model.get("frame").controls);
  const controls = await Promise.all(ids.map((id) => model.widget_manager.get_model(id)));
  const compare = () => el.classList.toggle("labkit-behind", isBehind(model.get("frame"), controls));
  const update = () => {
    draw(el, model.get("frame"));
    compare();
    nameSliders(el, controls);
  };
  model.on("change:frame", update);
  controls.forEach((control) => control.on("change", compare));
  new ResizeObserver(() => {  // which is first called once the view is on the page
    const explorer = el.closest(".labkit-live");
    explorer?.addEventListener("pointerdown", leaveTheBox, true);
    explorer?.addEventListener("keydown", passOnSave, true);
    nameSliders(el, controls);
  }).observe(el);
  followDrags(el, (drag) => {
    model.set("drag", drag);
    model.save_changes();
  });
  update();

  const onKey = (event) => shareTheKeys(event);  // each view removes only its own listener
  window.addEventListener("keydown", onKey, true);
  return () => window.removeEventListener("keydown", onKey, true);
}

// Frames are stored in the order of the sliders' combinations, with the last one moving fastest.
function frameNumber(sliders) {
  let number = 0;
  for (const slider of sliders) {
    const notches = Number(slider.max) + 1;
    number = number * notches + Number(slider.value);
  }
  return number;
}

// In report.html, where every frame is stored.
export async function replay(root) {
  const bytes = Uint8Array.from(atob(root.dataset.frames), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const frames = await new Response(stream).json();
  const view = root.querySelector(".labkit-view");
  const sliders = [...root.querySelectorAll("input")];
  root.oninput = () => {
    const frame = frames[frameNumber(sliders)];
    sliders.forEach((slider, i) => {
      slider.nextElementSibling.value = frame.values[i];
      slider.setAttribute("aria-valuetext", frame.values[i]);
    });
    draw(view, frame);
  };
  view.replaceChildren();
  root.oninput();
  root.classList.add("labkit-awake");
}

export default { render };
