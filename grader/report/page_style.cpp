#include "report/page_style.hpp"

namespace kgrade {

const char* const result_page_style = R"css(
:root { color-scheme: light dark; --ink: #1c2128; --dim: #59636e; --page: #fff; --panel: #f5f7f9; --rule: #d8dee4;
  --bar: #3572b8; --good: #17702f; --bad: #b9232e; --odd: #8a5c00; --flag: #ffe9e7; }
@media (prefers-color-scheme: dark) { :root { --ink: #e3e8ee; --dim: #9aa5b1; --page: #12161c; --panel: #1b212a;
  --rule: #333c47; --bar: #6aa7ee; --good: #5cc971; --bad: #ff8580; --odd: #e0b04a; --flag: #45211f; } }
* { box-sizing: border-box; }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--page); max-width: 72rem;
  margin: 0 auto; padding: 1.5rem 1rem 4rem; overflow-wrap: break-word; }
h1 { font-size: 1.6rem; margin: 0; } h2 { font-size: 1.15rem; margin: 2.2rem 0 .6rem; } h3 { font-size: 1rem; margin: 0; }
p { margin: .4rem 0; } ul { margin: .4rem 0; padding-left: 1.2rem; } li { margin: .25rem 0; }
a { color: var(--bar); text-decoration: none; } a:hover { text-decoration: underline; }
.dim { color: var(--dim); } summary { cursor: pointer; margin: .5rem 0; }
code, pre { font: 13px/1.45 ui-monospace, "DejaVu Sans Mono", monospace; }
code { background: var(--panel); padding: .1em .3em; border-radius: 3px; }
pre { background: var(--panel); padding: .6rem; margin: .6rem 0; overflow-x: auto; border-radius: 4px; tab-size: 4; }
pre > span { display: block; min-width: max-content; } pre > .flagged { background: var(--flag); }
pre > span::before { content: attr(data-line); display: inline-block; width: 4ch; margin-right: 2ch; text-align: right;
  color: var(--dim); }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(6.5rem, 1fr)); gap: .6rem; margin-top: 1rem; }
.tiles div { background: var(--panel); border-radius: 6px; padding: .6rem .8rem; color: var(--dim); }
.tiles b { display: block; font-size: 1.5rem; color: var(--ink); }
.columns { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); column-gap: 3rem; }
.bins { display: flex; gap: 3px; height: 9.5rem; font-size: 12px; text-align: center; }
.bins > div { flex: 1; min-width: 0; display: flex; flex-direction: column; justify-content: flex-end; }
.bins i { background: var(--bar); border-radius: 2px 2px 0 0; }
.bins small { border-top: 1px solid var(--rule); color: var(--dim); font-size: 11px; white-space: nowrap; }
.meter { width: 40%; } .meter i { display: block; height: .6rem; background: var(--bar); border-radius: 2px; }
.scroll { overflow-x: auto; } table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; padding: .3rem .6rem .3rem 0; border-bottom: 1px solid var(--rule); }
thead th { color: var(--dim); white-space: nowrap; } .number { text-align: right; white-space: nowrap;
  font-variant-numeric: tabular-nums; padding-right: 1.2rem; }
th button { all: unset; cursor: pointer; } th button:focus-visible { outline: 2px solid var(--bar); }
th[aria-sort=ascending] button::after { content: " \2191"; } th[aria-sort=descending] button::after { content: " \2193"; }
input { font: inherit; padding: .3rem .5rem; width: min(22rem, 100%); margin-bottom: .5rem; }
.sum { width: auto; margin-top: 1rem; } .sum th { padding-right: 2rem; white-space: nowrap; vertical-align: top; }
.badge { font-weight: 600; white-space: nowrap; color: var(--odd); }
.badge.pass { color: var(--good); } .badge.fail { color: var(--bad); } .badge.missing { color: var(--dim); }
.finding { border-left: 3px solid var(--odd); padding-left: .8rem; margin: 1.2rem 0; }
.finding.error { border-color: var(--bad); } .finding.note { border-color: var(--rule); }
.images { display: flex; flex-wrap: wrap; gap: 1rem; margin: .6rem 0; } .images figure { margin: 0; }
.images img { display: block; width: 16rem; max-height: 16rem; object-fit: contain; object-position: left;
  image-rendering: pixelated; }
@media (max-width: 44rem) { .wide { display: none; } }
)css";

}  // namespace kgrade
