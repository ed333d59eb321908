/* The layouts are those of "Arrow Columnar Format", in Arrow's specification. */
#include "arrow_cells.h"

#include "decimal.h"

#include <math.h>

arrow_column arrow_column_at(const struct ArrowSchema *schema, int64_t child) {
    if (child < 0)
        return (arrow_column){.child = -1};
    const struct ArrowSchema *field = schema->children[child];
    return (arrow_column){child, arrow_type_of(field),
                          field->dictionary ? arrow_type_named(field->format)
                                            : (arrow_type){.width = 0}};
}

static bool has_buffers(const arrow_type *type, const struct ArrowArray *array) {
    int64_t needed = arrow_is_text(type) ? 3 : 2;
    return array && array->length >= 0 && array->offset >= 0 &&
           (type->kind == ARROW_VIEW ? array->n_buffers >= needed : array->n_buffers == needed) &&
           (array->buffers[1] || array->length == 0);
}

bool arrow_column_is_sound(const arrow_column *column, const struct ArrowArray *batch) {
    const struct ArrowArray *array = batch->children[column->child];
    bool keyed = column->keys.width > 0;
    return has_buffers(keyed ? &column->keys : &column->type, array) &&
           array->length - batch->offset >= batch->length &&
           (keyed ? has_buffers(&column->type, array->dictionary) : !array->dictionary);
}

static double from_half(unsigned bits) {
    int exponent = (int)(bits >> 10 & 31);
    double size = exponent == 31 ? NAN
                  : exponent     ? ldexp(1024 + (bits & 1023), exponent - 25)
                                 : ldexp(bits & 1023, -24);
    return bits >> 15 ? -size : size;
}

double arrow_real(arrow_cell cell) {
    const uint8_t *bytes = arrow_bytes(cell);
    if (cell.type->kind == ARROW_REAL)
        return cell.type->width == 8   ? ARROW_LOAD(double, bytes)
               : cell.type->width == 4 ? ARROW_LOAD(float, bytes)
                                       : from_half(ARROW_LOAD(uint16_t, bytes));
    /* Without its last zeros, a usual decimal and its divisor are both exact. */
    wide_integer value = arrow_integer(cell);
    int scale = cell.type->scale;
    for (; scale > 0 && (scale > 22 || value != (int32_t)value) && value % 10 == 0; scale--)
        value /= 10;
    double divisor = 1;
    while (scale-- > 0)
        divisor *= 10;
    return (value == (int64_t)value ? (double)(int64_t)value : (double)value) / divisor;
}

static text_span text_between_offsets(arrow_cell cell) {
    const uint8_t *offsets = arrow_bytes(cell);
    bool large = cell.type->width == 8;
    int64_t start = large ? ARROW_LOAD(int64_t, offsets) : ARROW_LOAD(int32_t, offsets);
    int64_t end = large ? ARROW_LOAD(int64_t, offsets + 8) : ARROW_LOAD(int32_t, offsets + 4);
    const char *data = cell.array->buffers[2];
    if (start == end)
        return (text_span){(const char *)offsets, (const char *)offsets};
    return start >= 0 && start < end && data ? (text_span){data + start, data + end}
                                             : (text_span){0};
}

/* The buffers of long texts come after the views, and last of all come their sizes. */
static text_span text_in_view(arrow_cell cell) {
    const char *view = (const char *)arrow_bytes(cell);
    int64_t length = ARROW_LOAD(int32_t, view);
    if (length >= 0 && length <= VIEW_INLINE)
        return (text_span){view + 4, view + 4 + length};
    int64_t buffer = ARROW_LOAD(int32_t, view + 8), offset = ARROW_LOAD(int32_t, view + 12);
    const char *sizes = cell.array->buffers[cell.array->n_buffers - 1];
    if (length < 0 || offset < 0 || buffer < 0 || buffer >= cell.array->n_buffers - 3 ||
        offset + length > ARROW_LOAD(int64_t, sizes + 8 * buffer))
        return (text_span){0};
    const char *start = (const char *)cell.array->buffers[2 + buffer] + offset;
    return (text_span){start, start + length};
}

text_span arrow_spell(arrow_cell cell, char buffer[SPELLING_BYTES]) {
    if (cell.type->kind == ARROW_TEXT)
        return text_between_offsets(cell);
    if (cell.type->kind == ARROW_VIEW)
        return text_in_view(cell);
    if (cell.type->kind == ARROW_UUID) {
        uuid_spell(arrow_bytes(cell), buffer);
        return (text_span){buffer, buffer + UUID_LENGTH};
    }
    wide_integer value = arrow_integer(cell);
    if (value < INT64_MIN || value > UINT64_MAX)
        return (text_span){0};
    *buffer = '-';
    return (text_span){
        buffer, decimal_integer(buffer + (value < 0), (uint64_t)(value < 0 ? -value : value))};
}
