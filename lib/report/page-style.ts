/** The page's CSS. It is a string in a module, so that the build needs no step to copy a stylesheet. */
export const PAGE_STYLE = `
:root {
  color-scheme: light dark;
  --page: #f4f5f8; --card: #fff; --ink: #1b2130; --muted: #667085; --line: #e3e6ec;
  --accent: #2f5fd0; --warm: #d9590f; --good: #16794c; --bad: #c0352b; --violet: #8a4fd3;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11141b; --card: #1a1f2a; --ink: #e7eaf0; --muted: #98a2b5; --line: #2c3342;
    --accent: #7ba3ff; --warm: #ff9a57; --good: #54cf96; --bad: #ff8a80; --violet: #c09aff;
  }
}
:root {
  --event: color-mix(in srgb, var(--accent) 14%, transparent);
  --tint: color-mix(in srgb, var(--accent) 7%, var(--card));
}
* { box-sizing: border-box; }
html { overflow-y: scroll; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
a { color: inherit; text-decoration: none; }
ol, ul { list-style: none; margin: 0; padding: 0; }
small, .note { color: var(--muted); font-size: 13px; font-weight: 400; }
.note { margin: 8px 0; }
h1 { font-size: 20px; line-height: 1.3; margin: 14px 0; }
h1 small { color: var(--accent); font-size: inherit; font-weight: inherit; margin-right: 12px; }
h2 { font-size: 17px; margin: 0 0 12px; }
h3 { font-size: 14px; margin: 14px 0 8px; }
.name { flex: 1; min-width: 0; }
.name small, .figure small { display: block; }

header { background: var(--card); border-bottom: 1px solid var(--line); }
header > div, main { max-width: 1240px; margin: auto; padding: 0 24px; }
header > div { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: end; column-gap: 32px; }
main { padding-block: 20px 48px; }
nav { display: flex; gap: 24px; }
nav a { padding: 8px 0 14px; color: var(--muted); font-weight: 600; border-bottom: 3px solid transparent; white-space: nowrap; }
nav a:hover, nav a[aria-current=true] { color: var(--ink); }
nav a[aria-current=true] { border-color: var(--accent); }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; padding: 20px; margin-bottom: 16px; min-width: 0; }
.warning { background: color-mix(in srgb, var(--warm) 10%, var(--card)); border-left: 4px solid var(--warm); border-radius: 6px; padding: 8px 14px; margin: 0 0 16px; font-size: 14px; }
.warning p { margin: 2px 0; }

.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 14px; }
th, td { padding: 6px 10px; text-align: left; border-bottom: 1px solid var(--line); }
thead th { color: var(--muted); font-size: 12px; }
td.words { min-width: 9em; overflow-wrap: break-word; }
.absent { color: var(--muted); opacity: 0.5; }
td.words + td.words { color: var(--muted); }
.figure { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.section th { padding-top: 16px; font-size: 13px; }
.section span { position: sticky; left: 10px; display: inline-block; max-width: 75vw; }
.own td { background: var(--tint); }
.own td:first-child { font-weight: 600; }
details { border-top: 1px solid var(--line); }
details[open] { padding-bottom: 16px; }
summary { padding: 9px 0; cursor: pointer; }
.tiles { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(250px, 100%), 1fr)); gap: 4px 28px; }
.tiles > :first-child { grid-column: 1 / -1; }
.tiles td.words { min-width: 7em; }

.chart { min-height: 90px; --plot-background: var(--card); }
.legend { display: flex; flex-wrap: wrap; gap: 2px 18px; margin: 8px 0 0; font-size: 13px; color: var(--muted); }
.swatch { display: inline-block; margin-right: 6px; vertical-align: middle; }
.swatch.dot { width: 10px; height: 10px; border-radius: 50%; background: currentColor; }
.swatch.line { width: 18px; border-top: 2px solid; }
.swatch.area { width: 16px; height: 12px; background: var(--event); }
.swatch.own, .swatch.smoothed { color: var(--accent); }
.swatch.frontier, .swatch.caption { color: var(--warm); }
.swatch.raw { border-top-width: 1px; }
.swatch.threshold { border-top: 1px dashed var(--ink); }
.swatch.background { color: var(--violet); }
.swatch.annotated { border-top: 6px solid var(--good); }
.beside { display: grid; grid-template-columns: minmax(0, 1fr) 380px; gap: 16px 28px; }
.beside > div { position: sticky; top: 12px; align-self: start; }
.pairs { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr)); column-gap: 16px; }
.pairs h2 { margin: 0; }
.keys { font-size: 13px; line-height: 1.3; }
.keys li { display: flex; align-items: center; gap: 10px; padding: 3px; }
.keys small { font-size: 11px; }
.number { flex: none; width: 20px; line-height: 20px; border-radius: 50%; text-align: center; font-size: 11px; font-weight: 700; background: var(--accent); color: var(--card); }
.number.published { background: var(--muted); }
.frontier .number { box-shadow: 0 0 0 2.5px var(--warm); }

.controls { display: flex; flex-wrap: wrap; gap: 8px; }
input, select { font: inherit; color: inherit; background: var(--card); border: 1px solid var(--line); border-radius: 7px; padding: 7px 10px; min-width: 0; }
input { flex: 4 1 320px; }
select { flex: 1 1 130px; width: 130px; }
.question { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 20px; padding: 9px 0; border-top: 1px solid var(--line); }
.question .name { flex-basis: 55%; }
.question:hover .name, .step[href] { color: var(--accent); }
.chips { display: flex; flex-wrap: wrap; gap: 4px; }
.right { --state: var(--good); }
.wrong { --state: var(--bad); }
.failed { --state: var(--warm); }
.pending { --state: var(--muted); }
.unlabelled { --state: var(--accent); }
.chip { flex: none; width: 54px; border-radius: 5px; text-align: center; white-space: nowrap; font-size: 12px; line-height: 22px; font-weight: 600; color: var(--state); background: color-mix(in srgb, var(--state) 12%, var(--card)); }
.chip.pending { font-size: 11px; font-weight: 400; }
.steps { display: flex; justify-content: space-between; gap: 12px; margin: 0 0 14px; color: var(--muted); font-size: 14px; }
.card .steps { margin: 14px 0 0; }
.step:not([href]) { opacity: 0.5; }

.asked { font-size: 19px; line-height: 1.35; }
.card > .note:first-child { margin-top: 0; }
.choices li { display: flex; gap: 12px; padding: 6px 12px; margin-top: 3px; border-radius: 7px; background: color-mix(in srgb, var(--state, var(--card)) 11%, var(--card)); }
.choices b, .choices em { color: var(--state, var(--muted)); }
.choices b { flex: none; width: 0.9em; }
.choices em { font-style: normal; font-size: 13px; font-weight: 600; align-self: center; text-align: right; max-width: 25%; }
.systems { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(300px, 100%), 1fr)); gap: 8px; margin-top: 16px; }
.system { display: flex; align-items: center; gap: 10px; padding: 7px 10px; border: 1px solid var(--line); border-radius: 8px; font-size: 13px; line-height: 1.3; }
.system:hover, .system[aria-current=true] { border-color: var(--accent); }
.system[aria-current=true] { box-shadow: 0 0 0 1px var(--accent); }
.quoted { margin: 0; white-space: pre-wrap; }
.shown { display: flex; flex-wrap: wrap; align-items: start; gap: 12px 20px; }
.shown img, .shown video { width: 320px; max-width: 100%; max-height: 320px; object-fit: contain; border-radius: 8px; background: #000; }
.shown .quoted, .shown .captions { flex: 1 1 280px; }
.event { border-top: 1px solid var(--line); margin-top: 14px; }
.captions li { display: flex; gap: 14px; padding: 2px 0; font-size: 14px; }
.captions time { flex: none; min-width: 3em; color: var(--muted); font-variant-numeric: tabular-nums; }

@media (max-width: 900px) {
  .beside { grid-template-columns: minmax(0, 1fr); }
  .beside > div { position: static; }
}
@media (max-width: 560px) {
  header > div, main { padding-inline: 12px; }
  h1 { font-size: 17px; margin-bottom: 4px; }
  nav { gap: 20px; }
  .card { padding: 14px 12px; }
  .asked { font-size: 17px; }
  .chip { width: 50px; }
  .choices li { padding-inline: 8px; font-size: 14px; }
  table { font-size: 12px; }
  th, td { padding-inline: 6px; }
  .question .name { flex-basis: 75%; }
}
`;
