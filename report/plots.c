/* A page's plots. Each is an SVG drawing that is stretched to the page's width, between axes whose
 * labels are HTML. */
#include "medium.h"

#include <math.h>
#include <string.h>

enum { PLOT_PIXELS = 170, TICKS = 3 };

typedef struct frame {
    const char *title;
    const char *y_labels[3]; /* from the top */
    double width, height;    /* in the drawing's units */
    double pixels;           /* of height */
} frame;

static void open_frame(report *report, const frame *frame) {
    report_fill(report,
                "<figure><figcaption>$</figcaption>\n<div class=\"y\"><span>$</span><span>$</span>"
                "<span>$</span></div>\n<svg role=\"img\" aria-label=\"$\" ",
                frame->title, frame->y_labels[0], frame->y_labels[1], frame->y_labels[2],
                frame->title);
    fprintf(report->stream, "height=\"%g\" viewBox=\"0 0 %g %g\" preserveAspectRatio=\"none\">\n",
            frame->pixels, frame->width, frame->height);
}

static void begin_ticks(report *report) {
    fputs("</svg>\n<div class=\"x\">", report->stream);
}

/* `place` is from 0 to 1. */
static void add_tick(report *report, double place, double number, report_unit unit) {
    fprintf(report->stream, "<span style=\"left:%.2f%%\">%s</span>", 100 * place,
            number == 0 ? "0" : report_spell(number, unit).text);
}

static void close_frame(report *report, const char *x_label) {
    report_fill(report, "$</div></figure>\n", x_label);
}

static void close_along(report *report, report_axis x) {
    begin_ticks(report);
    for (int tick = 0; tick < TICKS; tick++)
        add_tick(report, tick / (TICKS - 1.0), x.most * tick / (TICKS - 1), x.unit);
    close_frame(report, x.label);
}

/* The highest is drawn first, and each of the others over it. */
void report_stack(report *report, const char *title, report_axis x, const json_t *const *series,
                  size_t count) {
    size_t steps = json_array_size(series[0]);
    open_frame(report, &(frame){title, {"100%", "50%", "0%"}, (double)steps, 100, PLOT_PIXELS});
    while (count-- > 0) {
        fprintf(report->stream, "<path class=\"s%zu\" d=\"M0 100", count);
        for (size_t step = 0; step < steps; step++) {
            double top = 0;
            for (size_t lower = 0; lower <= count; lower++)
                top += json_number_value(json_array_get(series[lower], step));
            fprintf(report->stream, "V%.1fh1", 100 * (1 - top));
        }
        fputs("V100z\"/>\n", report->stream);
    }
    close_along(report, x);
}

static const char *digits_of(const json_t *rows, size_t row, const char *key) {
    const char *digits = json_string_value(json_object_get(json_array_get(rows, row), key));
    return digits ? digits : "";
}

void report_strips(report *report, const char *title, report_axis x, const json_t *rows,
                   const char *key) {
    double count = (double)json_array_size(rows);
    report_number last = report_spell(count - 1, UNIT_COUNT);
    open_frame(report, &(frame){title,
                                {"0", "", last.text},
                                (double)strlen(digits_of(rows, 0, key)),
                                count,
                                count * ceil(PLOT_PIXELS / fmax(count, 1))});
    for (int series = 0; series < REPORT_SERIES; series++) {
        const char own[] = {(char)('0' + series), 0};
        fprintf(report->stream, "<path class=\"s%d\" d=\"", series);
        for (size_t row = 0; row < json_array_size(rows); row++) {
            const char *digits = digits_of(rows, row, key);
            for (size_t step = 0; digits[step += strcspn(digits + step, own)];) {
                size_t length = strspn(digits + step, own);
                fprintf(report->stream, "M%zu %zuh%zuv1H%zuz", step, row, length, step);
                step += length;
            }
        }
        fputs("\"/>\n", report->stream);
    }
    close_along(report, x);
}

static double coordinate(const report_curve *curve, size_t point, const report_field *field) {
    return number_at(json_array_get(curve->points, point), field->key);
}

/* From 0 at the first point to 1 at the last. */
static double place_of(const report_curve *curve, double x) {
    double first = coordinate(curve, 0, &curve->x);
    double last = coordinate(curve, json_array_size(curve->points) - 1, &curve->x);
    return last > first ? log(x / first) / log(last / first) : 0;
}

/* A round share that no point is above. */
static double top_of(const report_curve *curve) {
    static const double tops[] = {0.02, 0.1, 0.2, 0.5};
    double most = 0;
    for (size_t point = 0; point < json_array_size(curve->points); point++)
        most = fmax(most, coordinate(curve, point, &curve->y));
    for (size_t i = 0; i < LENGTH(tops); i++)
        if (most <= tops[i])
            return tops[i];
    return 1;
}

static void put_point(report *report, const report_curve *curve, size_t point, double top) {
    fprintf(report->stream, "%.2f %.2f ",
            100 * place_of(curve, coordinate(curve, point, &curve->x)),
            100 * (1 - coordinate(curve, point, &curve->y) / top));
}

void report_add_curve(report *report, const report_curve *curve) {
    size_t count = json_array_size(curve->points);
    if (count == 0)
        return;
    double top = top_of(curve), mark = place_of(curve, curve->mark);
    char labels[2][16];
    snprintf(labels[0], sizeof *labels, "%.0f%%", 100 * top);
    snprintf(labels[1], sizeof *labels, "%.0f%%", 50 * top);
    open_frame(report, &(frame){curve->title, {labels[0], labels[1], "0%"}, 100, 100, PLOT_PIXELS});
    fputs("<path class=\"grid\" d=\"M0 0h100M0 50h100M0 100h100\"/>\n", report->stream);
    if (mark >= 0 && mark <= 1)
        fprintf(report->stream, "<path class=\"mark\" d=\"M%.2f 0v100\"/>\n", 100 * mark);
    fputs("<path class=\"line\" d=\"M", report->stream);
    for (size_t point = 0; point < count; point++)
        put_point(report, curve, point, top);
    fputs("\"/>\n", report->stream);
    for (size_t point = 0; point < count; point++) {
        report_number x, y;
        const json_t *object = json_array_get(curve->points, point);
        fputs("<path class=\"dot\" d=\"M", report->stream);
        put_point(report, curve, point, top);
        report_fill(report, "h0\"><title>$: $</title></path>\n", report_cell(&curve->x, object, &x),
                    report_cell(&curve->y, object, &y));
    }
    begin_ticks(report);
    size_t ticks = count < TICKS ? count : TICKS;
    for (size_t tick = 0; tick < ticks; tick++) {
        size_t point = tick == 0 ? 0 : (tick * (count - 1) + (ticks - 1) / 2) / (ticks - 1);
        double x = coordinate(curve, point, &curve->x);
        add_tick(report, place_of(curve, x), x, curve->x.unit);
    }
    close_frame(report, curve->x.label);
}
