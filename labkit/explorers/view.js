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
  view.onpointermove = (event) => drag && report({ ...drag, to: place(event) });
  view.onpointerup = view.onpointercancel = () => (drag = null);
  const holdThePage = (event) => onHandle(event) && event.preventDefault();
  view.addEventListener("touchstart", holdThePage, { passive: false });
}

// Dragging a point or a slider does not take the focus, and a box sends its text only on losing it.
function leaveTheBox({ target }) {
  const focused = target.getRootNode().activeElement;
  if (focused !== target && focused?.matches(".labkit-live input")) focused.blur();
}

// In a notebook. ipywidgets keeps one change in flight and merges the rest, so nothing queues.
async function render({ model, el }) {
  el.classList.add("labkit-view");
  const ids = Object.keys(model.get("frame").controls);
  const controls = await Promise.all(ids.map((id) => model.widget_manager.get_model(id)));
  const compare = () => {
    const drawn = model.get("frame").controls;
    const moved = (control, [trait, value]) => control.get(trait) !== value;
    el.classList.toggle("labkit-behind", controls.some((c) => moved(c, drawn[c.model_id])));
  };
  const boxes = controls.filter((control) => control.get("_model_name") === "TextModel");
  const name = () => {  // ipywidgets leaves a slider's handle without a name
    const handles = el.closest(".labkit-live")?.querySelectorAll("[role=slider]") ?? [];
    handles.forEach((handle, i) => {
      handle.setAttribute("aria-label", boxes[i].get("description"));
      handle.setAttribute("aria-valuetext", boxes[i].get("value"));
      handle.dataset.lmSuppressShortcuts = true;  // or Notebook 7 takes the arrow keys for itself
    });
  };
  const update = () => [draw(el, model.get("frame")), compare(), name()];
  model.on("change:frame", update);
  controls.forEach((control) => control.on("change", compare));
  new ResizeObserver(() => {  // which is first called once the view is on the page
    el.closest(".labkit-live")?.addEventListener("pointerdown", leaveTheBox, true);
    name();
  }).observe(el);
  followDrags(el, (drag) => [model.set("drag", drag), model.save_changes()]);
  update();
}

// In report.html, where every frame is stored, in the order of the sliders' combinations.
export async function replay(root) {
  const bytes = Uint8Array.from(atob(root.dataset.frames), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const frames = await new Response(stream).json();
  const view = root.querySelector(".labkit-view");
  const sliders = [...root.querySelectorAll("input")];
  root.oninput = () => {
    const frame = frames[sliders.reduce((i, s) => i * (+s.max + 1) + +s.value, 0)];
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
