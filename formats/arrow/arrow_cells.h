/* The cells of one column of a batch, through any offsets and dictionary. */
#ifndef WEIR_ARROW_CELLS_H
#define WEIR_ARROW_CELLS_H

#include "arrow_types.h"

#include <string.h>

typedef struct arrow_column {
    int64_t child; /* its place in the batch, or -1 */
    arrow_type type;
    arrow_type keys; /* of its dictionary; or of no width */
} arrow_column;

arrow_column arrow_column_at(const struct ArrowSchema *schema, int64_t child);

/* Whether the column of a batch has the length and the buffers that its type needs. */
bool arrow_column_is_sound(const arrow_column *column, const struct ArrowArray *batch);

/* Where a value lies. */
typedef struct arrow_cell {
    const arrow_type *type;
    const struct ArrowArray *array;
    int64_t slot; /* with the array's offset */
} arrow_cell;

typedef enum cell_state { CELL_PRESENT, CELL_NULL, CELL_DAMAGED } cell_state;

static inline bool arrow_has_nulls(const struct ArrowArray *array) {
    return array->null_count != 0 && array->buffers[0];
}

static inline bool arrow_is_null(const struct ArrowArray *array, int64_t slot) {
    return arrow_has_nulls(array) &&
           !(((const uint8_t *)array->buffers[0])[slot / 8] >> slot % 8 & 1);
}

static inline const uint8_t *arrow_bytes(arrow_cell cell) {
    return (const uint8_t *)cell.array->buffers[1] + cell.slot * cell.type->width;
}

/* Buffers need not be aligned. */
#define ARROW_LOAD(type, bytes) (*(type *)memcpy(&(type){0}, bytes, sizeof(type)))

/* Of an integer or a decimal, without its scale. */
static inline wide_integer arrow_integer(arrow_cell cell) {
    const uint8_t *bytes = arrow_bytes(cell);
    bool natural = cell.type->kind == ARROW_UNSIGNED;
    switch (cell.type->width) {
    case 1:
        return natural ? *bytes : ARROW_LOAD(int8_t, bytes);
    case 2:
        return natural ? ARROW_LOAD(uint16_t, bytes) : ARROW_LOAD(int16_t, bytes);
    case 4:
        return natural ? (wide_integer)ARROW_LOAD(uint32_t, bytes) : ARROW_LOAD(int32_t, bytes);
    case 8:
        return natural ? (wide_integer)ARROW_LOAD(uint64_t, bytes) : ARROW_LOAD(int64_t, bytes);
    default:
        return ARROW_LOAD(wide_integer, bytes);
    }
}

static inline cell_state arrow_locate(const arrow_column *column, const struct ArrowArray *batch,
                                      int64_t row, arrow_cell *cell) {
    const struct ArrowArray *array = batch->children[column->child];
    *cell = (arrow_cell){&column->type, array, array->offset + batch->offset + row};
    if (arrow_is_null(batch, batch->offset + row) || arrow_is_null(array, cell->slot))
        return CELL_NULL;
    if (column->keys.width == 0)
        return CELL_PRESENT;
    wide_integer key = arrow_integer((arrow_cell){&column->keys, array, cell->slot});
    cell->array = array->dictionary;
    if (key < 0 || key >= cell->array->length)
        return CELL_DAMAGED;
    cell->slot = cell->array->offset + (int64_t)key;
    return arrow_is_null(cell->array, cell->slot) ? CELL_NULL : CELL_PRESENT;
}

/* Of any number. */
double arrow_real(arrow_cell cell);

/* Enough to spell a UUID, or an integer that fits 64 bits. */
#define SPELLING_BYTES 48

/* An id as text, which may lie in `buffer`. It has no start if the cell is damaged, or if it is an
 * integer that does not fit 64 bits. */
text_span arrow_spell(arrow_cell cell, char buffer[SPELLING_BYTES]);

#endif
