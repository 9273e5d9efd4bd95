// Shows the records that report.c writes. Text reaches the page only as text nodes, never as markup.
"use strict";

const SHADER_FIELDS = ["stage", "module", "wave", "instructions", "vectorAlu", "scalarAlu", "memory", "vgprs", "sgprs",
  "lds", "scratch", "scratchAccesses", "laneWrites", "occupancy", "vgprsForMore", "occupancyWithoutLds"];
const PAGE_ROWS = 200;

const byId = id => document.getElementById(id);
const numberFormat = new Intl.NumberFormat("en", {maximumFractionDigits: 2});
const format = value => typeof value === "number" ? numberFormat.format(value) : value;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function readRecords() {
  const data = {pipelines: [], causes: []};
  const readShader = values => Object.fromEntries(SHADER_FIELDS.map((field, i) => [field, values[i]]));
  const readers = {
    pipeline: (name, target, us, ...shaders) =>
      data.pipelines.push({name, target, time: us === null ? null : us / 1000, shaders: shaders.map(readShader)}),
    cause: (verdict, count, text) => data.causes.push({verdict, count, text, losses: []}),
    loss: (name, targets, message) => data.causes.at(-1).losses.push({name, targets, message}),
    counts: (total, compiled, cached, skipped, failed) => data.counts = {total, compiled, cached, skipped, failed},
  };
  for (const [kind, ...values] of JSON.parse(byId("data").textContent))
    readers[kind](...values);
  return data;
}

// ---- What is shown ----

const spills = shader => shader.scratch > 0 || shader.laneWrites > 0;
const starves = shader => shader.occupancy <= 4;
const nearMiss = shader => shader.vgprsForMore > 0 && shader.vgprs - shader.vgprsForMore <= 4;

const CONCERNS = {
  "Spills or uses scratch": spills,
  "At most 4 waves": starves,
  "Within 4 VGPRs of more waves": nearMiss,
};

function advise(shader) {
  if (shader.vgprsForMore > 0)
    return `${shader.vgprs - shader.vgprsForMore} fewer VGPRs`;
  return shader.occupancy < shader.occupancyWithoutLds ? "less LDS" : "";
}

// A column is a field of each shader, or with `whole` of the pipeline. `edges` are the lower ends of its plot's bars.
const COLUMNS = [
  {field: "name", title: "Pipeline", whole: true, isText: true},
  {field: "target", title: "Target", whole: true, isText: true},
  {field: "stage", title: "Stage", isText: true},
  {field: "wave", title: "Wave", help: "Lanes in a wave"},
  {field: "instructions", title: "Instructions", edges: [0, 25, 50, 100, 200, 500, 1000, 2000, 5000, 10000]},
  {field: "vectorAlu", title: "VALU", help: "Vector ALU instructions; a dual-issue pair is one"},
  {field: "scalarAlu", title: "SALU", help: "Scalar ALU instructions, without branches and waits"},
  {field: "memory", title: "Memory", help: "Loads, stores, samples and LDS accesses"},
  {field: "vgprs", title: "VGPRs", edges: [0, 16, 24, 32, 48, 64, 96, 128, 192, 256]},
  {field: "sgprs", title: "SGPRs"},
  {field: "lds", title: "LDS", help: "Bytes a workgroup"},
  {field: "scratch", title: "Scratch", unit: "bytes a lane", isBad: shader => shader.scratch > 0,
    help: "Bytes a lane: spilled VGPRs, and local arrays that are indexed at run time",
    edges: [0, 1, 16, 32, 64, 128, 256, 512, 1000, 4000]},
  {field: "scratchAccesses", title: "Scratch ops", help: "Instructions that spill to scratch or load from it"},
  {field: "laneWrites", title: "SGPR spills", help: "Writes of a scalar to a VGPR's lane, as some subgroup scans also make"},
  {field: "occupancy", title: "Occupancy", unit: "waves a SIMD", lowIsWorse: true, isBad: starves,
    help: "Waves that share a SIMD at best, out of 16", edges: [0, 3, 5, 7, 9, 11, 13, 16]},
  {field: "advice", title: "For more waves", isText: true, help: "What would raise the occupancy"},
  {field: "time", title: "Compile ms", unit: "CPU time", whole: true, edges: [0, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50]},
];

const data = readRecords();
const view = {sort: COLUMNS.find(column => column.field === "instructions"), descending: true, range: null, rows: 0};

function valueOf(column, pipeline) {
  if (column.whole)
    return pipeline[column.field];
  const values = pipeline.shaders.map(shader => shader[column.field]);
  return column.isText ? values.join(" ").trim() || null : (column.lowIsWorse ? Math.min : Math.max)(...values);
}

function filterPipelines() {
  const [search, target, stage, concern] = ["search", "target", "stage", "concern"].map(id => byId(id).value);
  const matches = text => text.toLowerCase().includes(search.toLowerCase());
  const keeps = shader => (!stage || shader.stage === stage) && (!concern || CONCERNS[concern](shader));
  return data.pipelines
    .filter(each => (!target || each.target === target) && (matches(each.name) || each.shaders.some(s => matches(s.module))))
    .map(each => ({...each, shaders: each.shaders.filter(keeps)}))
    .filter(each => each.shaders.length > 0);
}

// ---- Plots ----

const shorten = number => number >= 1000 ? `${Number((number / 1000).toPrecision(2))}k` : `${number}`;
const isWithin = (value, range) => value !== null && value >= range.from && value < range.to;

function describeRange({column, from, to}) {
  return `${column.title}: ${format(from)} ${to === Infinity ? "or more" : `to under ${format(to)}`}`;
}

function drawBar(range, count, most) {
  const bar = element("div", {className: "bar"});
  bar.style.height = count ? `${Math.max(2, 80 * count / most)}px` : "0";
  const onclick = () => {
    view.range = range;
    refresh();
  };
  return element("button", {title: `${describeRange(range)} (${format(count)})`, disabled: !count, onclick},
    element("div", {className: "column"}, count ? shorten(count) : "", bar), shorten(range.from));
}

function drawPlot(column, pipelines) {
  const values = Float64Array.from(pipelines.map(each => valueOf(column, each)).filter(value => value !== null)).sort();
  const ranges = column.edges.map((from, i) => ({column, from, to: column.edges[i + 1] ?? Infinity}));
  const counts = ranges.map(range => values.reduce((sum, value) => sum + isWithin(value, range), 0));
  const worst = share => format(values[Math.round((column.lowIsWorse ? 1 - share : share) * (values.length - 1))]);
  const spread = values.length ? `median ${worst(0.5)}, p95 ${worst(0.95)}, worst ${worst(1)}` : "no values";
  return element("figure", {},
    element("figcaption", {}, column.title + (column.unit ? ` (${column.unit})` : ""), element("small", {}, spread)),
    element("div", {className: "bars"}, ...ranges.map((range, i) => drawBar(range, counts[i], Math.max(...counts)))));
}

// ---- The table ----

function drawHeading(column) {
  const onclick = () => {
    view.descending = view.sort === column ? !view.descending : !column.isText && !column.lowIsWorse;
    view.sort = column;
    refresh();
  };
  column.heading = element("th", {className: column.isText ? "text" : "", title: column.help ?? ""},
    element("button", {onclick}, column.title));
  return column.heading;
}

// The folders that all names share say nothing.
const sharedFolder = data.pipelines.reduce((folder, {name}) => {
  while (!name.startsWith(folder))
    folder = folder.slice(0, folder.slice(0, -1).lastIndexOf("/") + 1);
  return folder;
}, data.pipelines[0]?.name.match(/^[^<>(]*\//)?.[0] ?? "");
const shortenPath = text => text.startsWith(sharedFolder) ? text.slice(sharedFolder.length) : text;

function drawCell(column, pipeline, shader) {
  const value = format((column.whole ? pipeline : shader)[column.field] ?? "cached");
  const cell = element("td", {className: column.isText ? "text" : ""}, value);
  cell.classList.toggle("failed", Boolean(column.isBad?.(shader)));
  cell.rowSpan = column.whole ? pipeline.shaders.length : 1;
  if (column.field === "name") {
    cell.classList.add("name");
    const modules = pipeline.shaders.map(each => each.module).filter(Boolean);
    const files = modules.map(path => path.split("/").pop()).join(" + ");
    cell.replaceChildren(shortenPath(value), element("div", {className: "module"}, files));
    cell.title = [value, ...modules].join("\n");
  }
  return cell;
}

function drawPipeline(pipeline) {
  return pipeline.shaders.map((shader, i) => element("tr", {className: i ? "" : "first"},
    ...COLUMNS.filter(column => i === 0 || !column.whole).map(column => drawCell(column, pipeline, shader))));
}

function showMore() {
  const next = view.listed.slice(view.rows, view.rows + PAGE_ROWS);
  byId("rows").append(...next.flatMap(drawPipeline));
  view.rows += next.length;
  byId("shown").textContent = `${format(view.rows)} of ${format(view.listed.length)} shown.`;
  byId("more").hidden = view.rows === view.listed.length;
}

// A pipeline without a value comes last either way.
function sortPipelines(pipelines) {
  const order = view.sort.isText ? new Intl.Collator("en", {numeric: true}).compare : (a, b) => a - b;
  const compare = ([a], [b]) => a === null || b === null ? (a === null) - (b === null)
    : view.descending ? order(b, a) : order(a, b);
  return pipelines.map(each => [valueOf(view.sort, each), each]).sort(compare).map(([, each]) => each);
}

function refresh() {
  const pipelines = filterPipelines(), range = view.range;
  byId("plots").replaceChildren(...COLUMNS.filter(column => column.edges).map(column => drawPlot(column, pipelines)));
  byId("range").hidden = !range;
  byId("range").textContent = range ? `${describeRange(range)} \u00d7` : "";
  for (const column of COLUMNS)
    column.heading.setAttribute("aria-sort", column !== view.sort ? "none" : view.descending ? "descending" : "ascending");

  view.listed = sortPipelines(pipelines.filter(each => !range || isWithin(valueOf(range.column, each), range)));
  view.rows = 0;
  byId("rows").replaceChildren();
  showMore();
}

// ---- The rest ----

function drawCause(cause) {
  const describe = loss => loss.name + (loss.targets && ` for ${loss.targets}`) + (loss.message && `: ${loss.message}`);
  const list = element("ul", {});
  const ontoggle = () => {
    for (const loss of cause.losses.splice(0))
      list.append(element("li", {}, describe(loss)));
  };
  return element("details", {ontoggle, open: data.causes.length <= 5 && cause.losses.length <= 3},
    element("summary", {}, element("span", {className: cause.verdict}, `${format(cause.count)} ${cause.verdict}`),
      `: ${cause.text}`), list);
}

function describeCounts({total, ...counts}) {
  const left = Object.values(counts).reduce((rest, count) => rest - count, total);
  const parts = Object.entries({...counts, ...left && {"not reached": left}}).map(([name, n]) => `${format(n)} ${name}`);
  return `${format(total)} in all, counting each pipeline once for each target: ${parts.join(", ")}.`;
}

function fillFilters() {
  const shaders = data.pipelines.flatMap(pipeline => pipeline.shaders);
  const options = values => [...new Set(values)].sort().map(value => new Option(value, value));
  byId("target").append(...options(data.pipelines.map(pipeline => pipeline.target)));
  byId("stage").append(...options(shaders.map(shader => shader.stage)));
  for (const [name, applies] of Object.entries(CONCERNS))
    byId("concern").append(new Option(`${name} (${format(data.pipelines.filter(p => p.shaders.some(applies)).length)})`, name));
}

for (const pipeline of data.pipelines)
  for (const shader of pipeline.shaders)
    shader.advice = advise(shader);
byId("counts").textContent = describeCounts(data.counts);
byId("losses").hidden = data.causes.length === 0;
for (const cause of data.causes)
  byId("losses").append(drawCause(cause));
byId("untimed").hidden = data.counts.cached === 0;
byId("headings").append(...COLUMNS.map(drawHeading));
fillFilters();
byId("filters").oninput = refresh;
byId("more").onclick = showMore;
byId("range").onclick = () => {
  view.range = null;
  refresh();
};
refresh();
