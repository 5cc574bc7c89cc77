/** For screen and paper. A status is always spelled out, so it survives a printer without colour. */
export const htmlStyle = `
:root { color-scheme: light; --muted: #57606a; --line: #d5dae0; --tone: #57606a; --wash: #f3f5f7; }
* { box-sizing: border-box; }
body { font: 15px/1.5 system-ui, sans-serif; color: #1b2028; max-width: 62rem; margin: 2.5rem auto; padding: 0 1.25rem; overflow-wrap: anywhere; }
h1 { font-size: 1.7rem; line-height: 1.2; margin: 0 0 1.2rem; }
h2 { font-size: 1.2rem; margin: 2.2rem 0 .6rem; padding-bottom: .3rem; border-bottom: 2px solid; }
h3 { font-size: 1rem; margin: 0; }
h2, h3, h3 + p { break-after: avoid; }
p { margin: .3rem 0; }
a { color: inherit; }
small, dt, th, .muted { color: var(--muted); }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .25rem 1.2rem; margin: .5rem 0; align-items: baseline; }
dd { margin: 0; min-width: 0; }
pre { font: .82rem/1.45 ui-monospace, monospace; white-space: pre-wrap; margin: 0; }
table { width: 100%; border-collapse: collapse; font-size: .9rem; }
th, td { text-align: left; vertical-align: top; padding: .35rem .9rem .35rem 0; border-bottom: 1px solid var(--line); }
th, .tight { white-space: nowrap; }
tr, dl, .group, .remedy { break-inside: avoid; }
tr.long, .group:has(table) { break-inside: auto; }
article { padding: 1rem 0; border-bottom: 1px solid var(--line); }
.verdict { padding: .8rem 1.1rem; margin-bottom: 1.2rem; border-left: 5px solid var(--tone); background: var(--wash); }
.verdict strong { display: block; font-size: 1.35rem; color: var(--tone); }
.group { margin: .7rem 0; padding-left: .9rem; border-left: 3px solid var(--tone); }
.group dl { font-size: .85rem; grid-template-columns: 4.2rem 1fr; }
.offenders { table-layout: fixed; }
.offenders th:first-child { width: 5.4rem; }
.offenders tr:last-child td { border: 0; }
.name { min-width: 9rem; }
.remedy { padding: .55rem .9rem; background: #f3f5f7; white-space: pre-wrap; font-size: .9rem; }
.mark { padding: .05rem .45rem; border: 1px solid var(--tone); border-radius: 4px; background: var(--wash); color: var(--tone); font-size: .78rem; font-weight: 600; white-space: nowrap; }
.FAIL, .failing { --tone: #b3212d; --wash: #fdeeee; }
.ERROR, .UNRUN { --tone: #7c35b8; --wash: #f6effd; }
.WARN, .STALE, .inconclusive, .warning { --tone: #845400; --wash: #fff6df; }
.WAIVED { --tone: #1a5cb8; --wash: #ebf3fe; }
.PASS, .passing { --tone: #176e38; --wash: #e9f7ee; }
@page { margin: 16mm 15mm; @bottom-right { content: counter(page) " / " counter(pages); font: 8pt system-ui, sans-serif; } }
@media print { html { font-size: 12px; } body { font-size: 1rem; margin: 0; padding: 0; max-width: none; } a { text-decoration: none; } }
@media screen and (max-width: 40rem) { th, .tight { white-space: normal; } }
`;
