/* A report's headings, short paragraphs and bars as one SVG file, for a README or a slide. It has
 * its own white ground, so that it can be read on a page of any colour. */
#include "medium.h"

enum { WIDTH = 820, MARGIN = 16, LABEL = 250, TRACK = 360, LINE = 24, BAR = 16 };

static const char *const colours[REPORT_SERIES] = {"#12805c", "#7fcfa9", "#c3c9d1",
                                                   "#e0782c", "#6f55c4", "#2f78c4"};

static void put_text(report *report, int x, const char *style, const char *text) {
    fprintf(report->stream, "<text x=\"%d\" y=\"%d\"%s>", x, report->drawn, style);
    report_fill(report, "$</text>\n", text);
}

static void heading(report *report, const char *text) {
    report->drawn += LINE + 4;
    put_text(report, MARGIN, " font-size=\"16\" font-weight=\"600\"", text);
}

static void paragraph(report *report, const char *text) {
    report->drawn += LINE + 4;
    put_text(report, MARGIN, " fill=\"#59636e\"", text);
}

static void begin(report *report, const char *title) {
    fprintf(report->stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" role=\"img\" "
            "font-family=\"sans-serif\" font-size=\"14\" fill=\"#1c2127\">\n",
            WIDTH, report->drawn + MARGIN);
    report_fill(report, "<title>$</title>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n",
                title);
    report->drawn = 0;
    heading(report, title);
}

static void bar(report *report, const report_bar *bar) {
    double x = MARGIN + LABEL;
    report->drawn += LINE;
    put_text(report, MARGIN, "", bar->label);
    for (size_t series = 0; series < REPORT_SERIES; series++) {
        if (bar->shares[series] > 0)
            fprintf(report->stream,
                    "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"%s\"/>\n", x,
                    report->drawn - BAR + 3, TRACK * bar->shares[series], BAR, colours[series]);
        x += TRACK * bar->shares[series];
    }
    put_text(report, (int)x + BAR / 2, "", bar->figure);
}

const medium picture_medium = {markup_entities, begin, "</svg>\n", heading, paragraph, .bar = bar};
