// Look up the fits that Python computed. A cell is a position on each axis, by the axis's name.

const data = JSON.parse(document.getElementById("data").textContent);
const axes = Object.fromEntries(data.axes.map((axis) => [axis.name, axis]));
const CANDIDATE = data.axes.slice(2).map((axis) => axis.name);

const unpacked = new Map();
function doubles(text) {
  if (!unpacked.has(text)) {
    const binary = atob(text);
    const bytes = new Uint8Array(binary.length).map((_, k) => binary.charCodeAt(k));
    unpacked.set(text, Array.from(new Float64Array(bytes.buffer)));
  }
  return unpacked.get(text);
}

// The cell's place in a row-major array over the named axes.
function flat(cell, names) {
  return names.reduce((index, name) => index * axes[name].labels.length + cell[name], 0);
}

function drawAt(cell) {
  return data.draws[flat(cell, ["sample_size", "sigma"]) * data.drawCount + cell.draw];
}

// Its "weights" or "chebyshev" coefficients. The orders' vectors lie end to end.
function vectorAt(cell, kind) {
  const sum = (sizes) => sizes.reduce((total, size) => total + size, 0);
  const row = flat(cell, CANDIDATE.filter((name) => name !== "order"));
  const start = row * sum(data.sizes) + sum(data.sizes.slice(0, cell.order));
  return doubles(drawAt(cell)[kind]).slice(start, start + data.sizes[cell.order]);
}

function statusAt(cell) {
  return data.statuses[doubles(drawAt(cell).status)[flat(cell, CANDIDATE)]];
}

function errorAt(cell, measure) {
  return doubles(drawAt(cell).errors[measure])[flat(cell, CANDIDATE)];
}

function medianAt(cell, measure) {
  return doubles(data.medians[measure])[flat(cell, Object.keys(axes))];
}

// The Chebyshev series at each x, by Clenshaw's recurrence.
function curveAt(cell, xs) {
  const c = vectorAt(cell, "chebyshev");
  const [centre, half, unit] = drawAt(cell).space;
  return xs.map((x) => {
    const t = (x - centre) / half;
    let [b1, b2] = [0, 0];
    for (let j = c.length - 1; j > 0; j--) [b1, b2] = [c[j] + 2 * t * b1 - b2, b1];
    return (c[0] + t * b1 - b2) * (data.lowestPower ? x / unit : 1);
  });
}
