/* What weir makes of Arrow's types, and the names by which a store records that of its ids. */
#ifndef WEIR_ARROW_TYPES_H
#define WEIR_ARROW_TYPES_H

#include "format.h"
#include "names.h"

__extension__ typedef __int128 wide_integer;

typedef enum arrow_kind {
    ARROW_OTHER,
    ARROW_SIGNED,
    ARROW_UNSIGNED,
    ARROW_DECIMAL,
    ARROW_REAL,
    ARROW_TEXT, /* with offsets */
    ARROW_VIEW, /* text too */
    ARROW_UUID,
    ARROW_TRUTH,
    ARROW_MOMENT
} arrow_kind;

#define UUID_BYTES 16
#define UUID_LENGTH 36
#define VIEW_BYTES 16
#define VIEW_INLINE 12 /* the longest text that lies in its view */

#define EXTENSION_KEY "ARROW:extension:name"
#define UUID_EXTENSION "arrow.uuid"
#define DIRECTION_KEY "weir.direction"

typedef struct arrow_type {
    char name[ID_TYPE_BYTES]; /* Arrow's format string, or UUID_EXTENSION */
    const char *title;        /* for messages */
    arrow_kind kind;
    unsigned width; /* the bytes of a value, an offset or a view */
    bool binary;    /* text that need not be UTF-8 */
    int scale;      /* of a decimal */
} arrow_type;

arrow_type arrow_type_named(const char *name);

/* Of a dictionary, that of its values. */
arrow_type arrow_type_of(const struct ArrowSchema *field);

static inline bool arrow_is_integer(const arrow_type *type) {
    return type->kind >= ARROW_SIGNED && type->kind <= ARROW_DECIMAL && type->scale == 0;
}

static inline bool arrow_is_number(const arrow_type *type) {
    return type->kind >= ARROW_SIGNED && type->kind <= ARROW_REAL;
}

static inline bool arrow_is_text(const arrow_type *type) {
    return type->kind == ARROW_TEXT || type->kind == ARROW_VIEW;
}

static inline bool arrow_holds_ids(const arrow_type *type) {
    return arrow_is_integer(type) || arrow_is_text(type) || type->kind == ARROW_UUID;
}

/* The type of the ids that an import has met. It starts zeroed. */
typedef struct id_type {
    bool any;
    char name[ID_TYPE_BYTES]; /* empty if some had no type, and are what they look like */
} id_type;

/* Widens it to hold ids of the type `name` too, which may be empty. */
void id_type_add(id_type *type, const char *name);

/* The value of a key in a schema's metadata. It is empty if there is none. */
text_span arrow_metadata(const struct ArrowSchema *schema, const char *key);

/* Writes UUID_LENGTH characters. */
void uuid_spell(const uint8_t bytes[UUID_BYTES], char *text);

/* The reverse, for lower case alone. */
bool uuid_parse(text_span text, uint8_t bytes[UUID_BYTES]);

#endif
