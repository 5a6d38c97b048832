// Keep the plots in step with the controls.

const byId = (id) => document.getElementById(id);
const current = { draw: 0, ...Object.fromEntries(data.axes.map((axis) => [axis.name, axis.start])) };

function show() {
  const [fit, errors, weights] = ["fit", "errors", "weights"].map(byId);
  showReadings();
  render(fit, fitPlot(current));
  render(errors, errorPlot(current, byId("along").value, errors.clientWidth));
  render(weights, weightPlot(current, weights.clientWidth));
}

function showReadings() {
  for (const { name, labels, slides } of data.axes) {
    if (!slides || !byId(name)) continue;
    byId(`${name}-value`).textContent = labels[current[name]];
    byId(name).setAttribute("aria-valuetext", labels[current[name]]);
  }
  if (byId("draw")) {
    const [first, second] = [0, 1].map((draw) => drawAt({ ...current, draw }));
    byId("draw").disabled = first.x === second.x && first.y === second.y;
    byId("draw-value").textContent = `${current.draw + 1} of ${data.drawCount}`;
  }
  data.measures.forEach((_, m) => (byId(`error-${m}`).textContent = number(errorAt(current, m))));
  byId("largest").textContent = number(Math.max(...vectorAt(current, "weights").map(Math.abs)));
  const draw = drawAt(current);
  const [shown, rows] = [doubles(draw.x).length, draw.rows].map((count) => count.toLocaleString("en"));
  const thinned = shown === rows ? "" : `${shown} of the ${rows} points are drawn. `;
  byId("note").textContent = thinned + statusAt(current);
}

// However fast a slider moves, the plots are drawn once a frame.
let waiting = false;
function showSoon() {
  if (waiting) return;
  waiting = true;
  requestAnimationFrame(() => {
    waiting = false;
    show();
  });
}

for (const { name, steps, start } of data.axes) {
  const control = byId(name);
  if (!control) continue;
  control.value = steps.indexOf(start);
  control.addEventListener("input", () => {
    current[name] = steps[control.value];
    showSoon();
  });
}
byId("draw")?.addEventListener("click", () => {
  current.draw = (current.draw + 1) % data.drawCount;
  showSoon();
});
byId("along").addEventListener("input", showSoon);
const resizes = new ResizeObserver(showSoon);
document.querySelectorAll(".plot").forEach((plot) => resizes.observe(plot));
show();
