/* A report as one HTML page. All its words are HTML text, even in plots, so that they keep their
 * size at any width; and its policy lets it load and run nothing. */
#include "medium.h"

const char *const markup_entities[128] = {
    ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};

/* The series differ in lightness as well as hue, for readers who do not see every colour. */
static const char style[] =
    ":root{color-scheme:light dark;--paper:#fff;--ink:#1c2127;--soft:#59636e;--rule:#d8dde3;"
    "--well:#f3f5f7;--s0:#12805c;--s1:#7fcfa9;--s2:#c3c9d1;--s3:#e0782c;--s4:#6f55c4;"
    "--s5:#2f78c4}\n"
    "@media(prefers-color-scheme:dark){:root{--paper:#14171b;--ink:#e5e9ee;--soft:#9ea8b4;"
    "--rule:#333a43;--well:#1e2329;--s0:#1f9e73;--s1:#9be0bf;--s2:#4d5661;--s3:#e88a45;"
    "--s4:#9a86e8;--s5:#5a9fe6}}\n"
    ".s0{--series:var(--s0)}.s1{--series:var(--s1)}.s2{--series:var(--s2)}"
    ".s3{--series:var(--s3)}.s4{--series:var(--s4)}.s5{--series:var(--s5)}\n"
    "body{margin:0;background:var(--paper);color:var(--ink);"
    "font:15px/1.5 system-ui,sans-serif;font-variant-numeric:tabular-nums}\n"
    "main{max-width:58rem;margin:auto;padding:1.5rem 1rem 3rem;overflow-wrap:anywhere}\n"
    "h1{font-size:1.5rem;line-height:1.25;margin:0 0 .6rem}\n"
    "h2{font-size:1.1rem;margin:2rem 0 .7rem;padding-top:.9rem;border-top:1px solid var(--rule)}\n"
    "p{margin:.7rem 0}\n"
    "samp{display:block;padding-left:2ch;text-indent:-2ch;color:var(--soft);font-size:.8rem}\n"
    "dl{display:grid;grid-template-columns:repeat(auto-fill,minmax(9rem,1fr));gap:.5rem;"
    "margin:0 0 .9rem}\n"
    "dl div{background:var(--well);border-radius:6px;padding:.45rem .65rem}\n"
    "dt{color:var(--soft);font-size:.8rem}dd{margin:0;font-weight:600}\n"
    ".scroll{overflow-x:auto;margin:1rem 0}\n"
    "table{border-collapse:collapse;min-width:100%;font-size:.85rem;overflow-wrap:normal}\n"
    "th,td{padding:.35rem .5rem;text-align:right;border-bottom:1px solid var(--rule)}\n"
    "th{color:var(--soft);font-weight:500;vertical-align:bottom}td{white-space:nowrap}"
    ".words{text-align:left}\n"
    ".legend{display:flex;flex-wrap:wrap;gap:.1rem 1rem;font-size:.85rem}\n"
    ".legend i{display:inline-block;width:.8em;height:.8em;margin-right:.4em;border-radius:2px}\n"
    "i{background:var(--series)}\n"
    ".bar{display:grid;grid-template-columns:12rem 1fr 10.5rem;gap:.1rem .8rem;align-items:center;"
    "margin:.4rem 0}\n"
    ".bar small{grid-column:2/-1;color:var(--soft);margin-bottom:.3rem}\n"
    ".track{display:flex;height:1.15rem;background:var(--well);border-radius:3px;overflow:hidden}\n"
    "@media(max-width:40rem){.bar{grid-template-columns:1fr auto;grid-auto-flow:dense}"
    ".track,.bar small{grid-column:1/-1}}\n"
    "figure{display:grid;grid-template-columns:3.6rem 1fr;margin:1rem 0;color:var(--soft);"
    "font-size:.8rem}\n"
    "figcaption{grid-column:1/-1;margin-bottom:.7rem;color:var(--ink);font-weight:600}\n"
    ".y{display:flex;flex-direction:column;justify-content:space-between;text-align:right;"
    "margin:-.75em .5rem -.75em 0;white-space:nowrap}\n"
    ".x{grid-column:2;position:relative;padding-top:1.8em;text-align:center}\n"
    ".x span{position:absolute;top:.3em;transform:translateX(-50%);white-space:nowrap}\n"
    ".x span:first-child{transform:none}.x span:last-child{transform:translateX(-100%)}\n"
    "svg{display:block;width:100%;background:var(--well);overflow:visible}\n"
    "path{fill:var(--series);shape-rendering:crispEdges;vector-effect:non-scaling-stroke}\n"
    ".line,.dot{fill:none;stroke:var(--s5);stroke-width:2;stroke-linecap:round;"
    "shape-rendering:auto}.dot{stroke-width:7}\n"
    ".grid{stroke:var(--rule)}.mark{stroke:var(--ink);stroke-dasharray:4 3}\n"
    "@media print{*{print-color-adjust:exact}}\n";

static void begin(report *report, const char *title) {
    report_fill(report,
                "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" "
                "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                "<title>$</title>\n<style>\n",
                title);
    fputs(style, report->stream);
    report_fill(report, "</style>\n</head>\n<body>\n<main>\n<h1>$</h1>\n", title);
}

static void heading(report *report, const char *text) {
    report_fill(report, "<h2>$</h2>\n", text);
}

static void paragraph(report *report, const char *text) {
    report_fill(report, "<p>$</p>\n", text);
}

void report_quote(report *report, const char *prompt, const char *line, size_t length) {
    report_fill(report, "<samp>$", prompt);
    report_escape(report, line, length);
    fputs("</samp>\n", report->stream);
}

static void facts(report *report, const report_field *fields, size_t count, const json_t *object) {
    report_number room;
    fputs("<dl>\n", report->stream);
    for (const report_field *field = fields; field < fields + count; field++)
        report_fill(report, "<div><dt>$</dt><dd>$</dd></div>\n", field->label,
                    report_cell(field, object, &room));
    fputs("</dl>\n", report->stream);
}

static void table(report *report, const report_field *fields, size_t count, const json_t *rows) {
    report_number room;
    fputs("<div class=\"scroll\" tabindex=\"0\"><table>\n<tr>", report->stream);
    for (const report_field *field = fields; field < fields + count; field++)
        report_fill(report,
                    report_is_wordy(field, rows) ? "<th class=\"words\">$</th>" : "<th>$</th>",
                    field->label);
    for (size_t row = 0; row < json_array_size(rows); row++) {
        fputs("</tr>\n<tr>", report->stream);
        for (const report_field *field = fields; field < fields + count; field++)
            report_fill(report,
                        report_is_wordy(field, rows) ? "<td class=\"words\">$</td>" : "<td>$</td>",
                        report_cell(field, json_array_get(rows, row), &room));
    }
    fputs("</tr>\n</table></div>\n", report->stream);
}

static void legend(report *report, const char *const *names, size_t count) {
    fputs("<p class=\"legend\">", report->stream);
    for (size_t series = 0; series < count; series++) {
        fprintf(report->stream, "<span><i class=\"s%zu\"></i>", series);
        report_fill(report, "$</span>", names[series]);
    }
    fputs("</p>\n", report->stream);
}

static void bar(report *report, const report_bar *bar) {
    report_fill(report, "<div class=\"bar\"><span>$</span><span class=\"track\">", bar->label);
    /* A plain bar's length is no share of anything. */
    for (size_t series = 0; series < REPORT_SERIES; series++)
        if (bar->shares[series] > 0)
            fprintf(report->stream, "<i class=\"s%zu\" style=\"width:%.2f%%\" title=\"%s\"></i>",
                    series, 100 * bar->shares[series],
                    series == REPORT_PLAIN_SERIES
                        ? ""
                        : report_spell(bar->shares[series], UNIT_SHARE).text);
    report_fill(report, "</span><span>$</span>", bar->figure);
    if (bar->note)
        report_fill(report, "<small>$</small>", bar->note);
    fputs("</div>\n", report->stream);
}

const medium page_medium = {markup_entities, begin,     "</main>\n</body>\n</html>\n",
                            heading,         paragraph, facts,
                            table,           legend,    bar};
