// The three plots. Each function gives the traces and the axes for one cell.

const CROWD = 200; // points

const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);
const clamp = (value, [low, high]) => Math.min(Math.max(value, low), high);
const between = (first, last) => Array.from({ length: last - first + 1 }, (_, k) => first + k);

// Plotly reads tags and entities in any label.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function number(value, digits = 3) {
  if (!Number.isFinite(value)) return "none";
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 10 ** Math.max(digits, 5))) {
    return value.toExponential(digits - 1).replace(/\.?0*e\+?/, "e");
  }
  return String(Number(value.toPrecision(digits)));
}

// Enough digits to tell values in this range apart, even far from zero.
function digitsFor([low, high]) {
  const offset = Math.max(Math.abs(low), Math.abs(high)) / (high - low);
  return clamp(5 + Math.ceil(Math.log10(offset)), [5, 15]);
}

function powerOfTen(power) {
  return Math.abs(power) <= 2 ? number(10 ** power) : `10<sup>${String(power).replace("-", "−")}</sup>`;
}

// An off-scale value is drawn at the edge, as an arrow.
function symbolFor(value, [low, high], symbol) {
  if (value > high) return "triangle-up";
  return value < low ? "triangle-down" : symbol;
}

// Ticks at 0, 1, 2, ... with these labels, as many as there is room for.
function labelledTicks(names, width) {
  const labels = names.map((name) => (name.length > 9 ? `${name.slice(0, 8)}…` : name));
  const every = between(0, labels.length - 1);
  const round = every.filter((k) => /^(0|10*|0\.0*1|1e-?\d+)$/.test(labels[k]));
  // A long logarithmic axis is labelled at its powers of ten.
  const marked = round.length > 4 ? round : every;
  const widest = Math.max(...marked.map((k) => labels[k].length));
  const room = Math.max(2, (width - 5 * rem()) / ((0.55 * widest + 0.7) * rem()));
  const tickvals = marked.filter((_, k) => k % Math.ceil(marked.length / room) === 0);
  const ticktext = tickvals.map((k) => plain(labels[k]));
  return { tickvals, ticktext, tickangle: 0, range: [-0.6, labels.length - 0.4], showgrid: false };
}

function dataAxis(range) {
  const size = Math.max(...range.map(Math.abs));
  return { range, automargin: true, exponentformat: size > 1e-3 && size < 1e11 ? "none" : "power" };
}

function fitPlot(cell) {
  const draw = drawAt(cell);
  const [x, y, grid] = [doubles(draw.x), doubles(draw.y), doubles(data.x)];
  const [low, high] = data.yRange;
  const digits = [data.xRange, data.yRange].map(digitsFor);
  const [xName, yName] = [data.xName, data.yName].map(plain);
  const reading = (atX, atY, least = 0) =>
    `${xName}: ${number(atX, Math.max(least, digits[0]))}<br>${yName}: ${number(atY, Math.max(least, digits[1]))}`;

  function curve(name, values, line) {
    // A browser cannot draw a line to a point that is astronomically far off.
    const reach = [low - 100 * (high - low), high + 100 * (high - low)];
    const hovertext = grid.map((at, k) => `<b>${name}</b><br>${reading(at, values[k])}`);
    // A curve would take the hover from the points that it passes through, and hide their lines.
    const hoverinfo = draw.lines ? "skip" : "text";
    const shown = values.map((value) => clamp(value, reach));
    return { name, x: grid, y: shown, mode: "lines", line, hovertext, hoverinfo };
  }

  const fitted = curveAt(cell, x);
  function points(name, rows, marker) {
    const label = (k) => (draw.lines ? `line ${draw.lines[k]}` : "point") + (name === "dropped" ? ", dropped" : "");
    return {
      name, marker, mode: "markers", cliponaxis: false,
      x: rows.map((k) => x[k]),
      y: rows.map((k) => clamp(y[k], data.yRange)),
      hovertext: rows.map((k) => [
        `<b>${label(k)}</b>`,
        reading(x[k], y[k], draw.lines ? 10 : 0),
        `fit: ${number(fitted[k], digits[1])}`,
      ].join("<br>")),
    };
  }

  const dropped = new Set(draw.dropped);
  const used = between(0, x.length - 1).filter((k) => !dropped.has(k));
  const truth = { color: data.colours.truth, width: 0.17 * rem(), dash: "dash" };
  const size = clamp(3.2 / Math.sqrt(x.length), [0.22, 0.7]) * rem();
  const symbol = draw.dropped.map((k) => symbolFor(y[k], data.yRange, "x"));
  const traces = [
    curve("fit", curveAt(cell, grid), { color: data.colours.fit, width: 0.22 * rem() }),
    points("points", used, { color: data.colours.points, size }),
    points("dropped", draw.dropped, { color: data.colours.dropped, size: 0.9 * rem(), symbol }),
  ];
  if (data.truth) traces.unshift(curve("true curve", doubles(data.truth), truth));
  if (x.length > CROWD) traces.push(...traces.splice(-3, 1)); // so that the points do not hide the fit
  return {
    traces,
    xaxis: { title: xName, ...dataAxis(data.xRange), nticks: 7 },
    yaxis: { title: yName, ...dataAxis(data.yRange) },
  };
}

function errorPlot(cell, along, width) {
  const axis = axes[along];
  const cells = axis.steps.map((position) => ({ ...cell, [along]: position }));
  const labels = axis.steps.map((position) => axis.labels[position]);
  const here = axis.steps.indexOf(cell[along]);
  const range = data.errorRange;

  function series(name, values, steps = between(0, values.length - 1)) {
    return {
      name, x: steps, cliponaxis: false,
      y: steps.map((k) => clamp(values[k], range)),
      hovertext: steps.map((k) => `${axis.title} ${plain(labels[k])}<br>${name}: <b>${number(values[k], 5)}</b>`),
    };
  }

  const [medians, lines, markers] = [[], [], []];
  data.measures.forEach(({ name, colour: color, symbol }, m) => {
    const values = cells.map((each) => errorAt(each, m));
    const symbols = values.map((value) => symbolFor(value, range, symbol));
    const sizes = symbols.map((each) => (each !== symbol ? 0.65 : cells.length > 25 ? 0 : 0.42) * rem());
    if (data.medians.length) {
      medians.push({
        ...series(`median ${name}`, cells.map((each) => medianAt(each, m))),
        mode: axis.slides ? "lines" : "markers", opacity: 0.25,
        line: { color, width: 0.45 * rem() }, marker: { color, size: 0.9 * rem() },
      });
    }
    lines.push({
      ...series(name, values), mode: axis.slides ? "lines+markers" : "markers",
      // Dashed, so that the training error shows through where the two agree.
      line: { color, width: 0.15 * rem(), dash: m ? `${0.5 * rem()}px,${0.2 * rem()}px` : "solid" },
      marker: { color, symbol: symbols, size: sizes, opacity: 1, line: { width: 0 } },
    });
    markers.push({
      ...series(name, values, [here]), name: `marker ${name}`, mode: "markers",
      marker: { color, symbol: symbols[here], size: 0.9 * rem(), line: { color: "black", width: 0.1 * rem() } },
    });
  });
  const guide = {
    name: "guide", x: [here, here], y: range, mode: "lines", hoverinfo: "skip",
    line: { color: data.colours.guide, width: 0.08 * rem() },
  };
  return {
    traces: [guide, ...medians, ...lines, ...markers],
    xaxis: { title: axis.title, ...labelledTicks(labels, width) },
    yaxis: { title: "RMS error", type: "log", range: range.map(Math.log10), ...errorTicks(range) },
  };
}

function errorTicks(range) {
  const [low, high] = range.map(Math.log10);
  if (high - low < 1) return { tickformat: ".2~g", nticks: 4, automargin: true };
  const powers = between(Math.floor(low), Math.ceil(high));
  if (high - low < 2.5) {
    const tickvals = powers.flatMap((power) => [1, 2, 5].map((k) => k * 10 ** power));
    return { tickvals, ticktext: tickvals.map((value) => number(value)), automargin: true };
  }
  const kept = powers.filter((power) => power % Math.ceil((high - low) / 5) === 0);
  return { tickvals: kept.map((power) => 10 ** power), ticktext: kept.map(powerOfTen) };
}

// The weights span many decades and have signs, so the scale is logarithmic on each side of zero.
function weightPlot(cell, width) {
  const weights = vectorAt(cell, "weights");
  const [low, high] = data.weightDecades;
  const height = (weight) => Math.sign(weight) * Math.log10(1 + Math.abs(weight) / 10 ** low);
  const top = height(10 ** high);
  const powers = high - low > 1 ? [Math.floor((low + high) / 2), high] : [high];
  const labels = between(0, Math.max(...data.sizes) - 1).map((k) => String(k + data.lowestPower));
  const basis = axes.basis.labels[cell.basis];
  const term = { monomial: "power of x", scaled: "power of scaled x" }[basis] ?? `${basis} degree`;
  const bars = {
    name: "weights", type: "bar", width: 0.7, marker: { color: data.colours.fit },
    x: weights.map((_, k) => k),
    y: weights.map((weight) => clamp(height(weight), [-top, top])),
    hovertext: weights.map((weight, k) => `w<sub>${labels[k]}</sub> = <b>${number(weight, 7)}</b>`),
  };
  return {
    traces: [bars],
    hovermode: "x",
    xaxis: { title: term, ...labelledTicks(labels, width) },
    yaxis: {
      title: "weight", range: [-1.08 * top, 1.08 * top], zeroline: true,
      tickvals: [0, ...powers.flatMap((power) => [height(10 ** power), -height(10 ** power)])],
      ticktext: ["0", ...powers.flatMap((power) => [powerOfTen(power), `−${powerOfTen(power)}`])],
    },
  };
}

function render(element, { traces, xaxis, yaxis, hovermode = "closest" }) {
  const size = rem();
  const styled = (axis) => ({
    fixedrange: true, zeroline: false, showline: true, linecolor: "#333333", gridcolor: "#E6E6E6",
    ticks: "outside", ticklen: 0.25 * size, exponentformat: "power", tickfont: { size: 0.9 * size },
    ...axis,
    range: [...axis.range],
    title: { text: axis.title, font: { size }, standoff: 0.35 * size },
  });
  const layout = {
    width: element.clientWidth, height: element.clientHeight,
    margin: { l: 4.6 * size, r: 0.9 * size, t: 0.7 * size, b: 3 * size },
    font: { family: getComputedStyle(element).fontFamily, size, color: "#1a1a1a" },
    hoverlabel: { bgcolor: "white", bordercolor: "#333333", font: { size, color: "#1a1a1a" } },
    showlegend: false, dragmode: false, hovermode, xaxis: styled(xaxis), yaxis: styled(yaxis),
  };
  const config = { displayModeBar: false, typesetMath: false };
  Plotly.react(element, traces.map((trace) => ({ hoverinfo: "text", ...trace })), layout, config);
}
