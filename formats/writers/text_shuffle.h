/* Putting texts in order. Each has a key, such as a row, and a field of that key. They are dealt to
 * bins of consecutive keys, and come back as *windows* in memory. A bin that turns out too large is
 * dealt again to finer ones, so no spread of lengths costs more than a few passes. */
#ifndef WEIR_TEXT_SHUFFLE_H
#define WEIR_TEXT_SHUFFLE_H

#include "dealers.h"
#include "names.h"

/* The text follows it. */
typedef struct __attribute__((packed)) text_record {
    uint32_t key;
    uint16_t field, length;
    uint64_t tag; /* of the texts for one field, that with the greatest stays */
} text_record;

static inline text_span text_of(const text_record *record) {
    return (text_span){(const char *)(record + 1), (const char *)(record + 1) + record->length};
}

/* For walking a block of them. */
static inline const text_record *text_after(const text_record *record) {
    return (const text_record *)text_of(record).end;
}

#define EACH_TEXT(record, block, bytes)                                                            \
    for (const text_record *(record) = (const text_record *)(block);                               \
         (const uint8_t *)(record) < (block) + (bytes); (record) = text_after(record))

/* Adds a record to any shuffle's bin. */
weir_status text_deal(dealer *dealer, uint64_t bin, text_record record, const char *text,
                      weir_error *error);

/* A zeroed one can be closed. */
typedef struct text_shuffle {
    arena arena;
    uint32_t first, end; /* the keys */
    unsigned fields, shift;
    dealers dealers;
    uint8_t *room; /* for a window */
    uint64_t room_bytes;
} text_shuffle;

/* Its `arena`, keys and `fields` are set. It takes a fifth of the free budget, and expects records
 * of about `bytes` in all. */
weir_status text_shuffle_open(text_shuffle *shuffle, uint64_t bytes, weir_error *error);
void text_shuffle_close(text_shuffle *shuffle);

static inline weir_status text_shuffle_put(const text_shuffle *shuffle, dealer *dealer,
                                           text_record record, const char *text,
                                           weir_error *error) {
    return text_deal(dealer, (uint64_t)(record.key - shuffle->first) >> shuffle->shift, record,
                     text, error);
}

/* Puts all the records in a bin of other dealers, which keep them. */
weir_status text_shuffle_copy(text_shuffle *shuffle, dealers *from, uint64_t bin,
                              weir_error *error);

typedef struct text_window {
    uint32_t first, end;
    unsigned fields;
    uint8_t *room;   /* NULL if there are no records */
    uint32_t *index; /* for each field of each key: where its record lies in the room, or 0 */
    _Atomic uint64_t used;
} text_window;

/* NULL if there is none. */
static inline const text_record *text_window_get(const text_window *window, uint32_t key,
                                                 unsigned field) {
    uint32_t at =
        window->room ? window->index[(size_t)(key - window->first) * window->fields + field] : 0;
    return at ? (const text_record *)(window->room + at) : NULL;
}

/* Shows every key, in rising windows. The visitor may use the team, but not the budget. */
typedef weir_status window_visitor(void *data, const text_window *window, weir_error *error);
weir_status text_shuffle_visit(text_shuffle *shuffle, window_visitor *visitor, void *data,
                               weir_error *error);

#endif
