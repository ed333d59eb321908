/* A table of Arrow's format strings, and the least type that holds two others. */
#include "arrow_types.h"

#include "fields.h"

#include <stdio.h>
#include <stdlib.h>

/* A name that ends in `*` stands for all that begin so. */
static const arrow_type types[] = {{"c", "int8", ARROW_SIGNED, .width = 1},
                                   {"s", "int16", ARROW_SIGNED, .width = 2},
                                   {"i", "int32", ARROW_SIGNED, .width = 4},
                                   {"l", "int64", ARROW_SIGNED, .width = 8},
                                   {"C", "uint8", ARROW_UNSIGNED, .width = 1},
                                   {"S", "uint16", ARROW_UNSIGNED, .width = 2},
                                   {"I", "uint32", ARROW_UNSIGNED, .width = 4},
                                   {"L", "uint64", ARROW_UNSIGNED, .width = 8},
                                   {"e", "float16", ARROW_REAL, .width = 2},
                                   {"f", "float32", ARROW_REAL, .width = 4},
                                   {"g", "float64", ARROW_REAL, .width = 8},
                                   {"d:*", "decimal", ARROW_DECIMAL, .width = 16},
                                   {"u", "string", ARROW_TEXT, .width = 4},
                                   {"U", "large_string", ARROW_TEXT, .width = 8},
                                   {"vu", "string_view", ARROW_VIEW, .width = VIEW_BYTES},
                                   {"z", "binary", ARROW_TEXT, 4, .binary = true},
                                   {"Z", "large_binary", ARROW_TEXT, 8, .binary = true},
                                   {"vz", "binary_view", ARROW_VIEW, VIEW_BYTES, .binary = true},
                                   {UUID_EXTENSION, "uuid", ARROW_UUID, .width = UUID_BYTES},
                                   {"w:16", "binary(16)", ARROW_UUID, .width = UUID_BYTES},
                                   {"w:*", "fixed_size_binary", .kind = ARROW_OTHER},
                                   {"b", "bool", .kind = ARROW_TRUTH},
                                   {"tD*", "duration", .kind = ARROW_MOMENT},
                                   {"t*", "date or time", .kind = ARROW_MOMENT},
                                   {"n", "null", .kind = ARROW_OTHER},
                                   {"+r", "run_end_encoded", .kind = ARROW_OTHER},
                                   {"+*", "list or struct", .kind = ARROW_OTHER},
                                   {"*", "unknown", .kind = ARROW_OTHER}};

static bool is_called(const arrow_type *type, const char *name) {
    size_t stem = strcspn(type->name, "*");
    return strncmp(type->name, name, stem + !type->name[stem]) == 0;
}

/* "d:PRECISION,SCALE[,BITS]" */
static void read_decimal(arrow_type *type, const char *name) {
    char *rest = strchr(name, ',');
    long scale = rest ? strtol(rest + 1, &rest, 10) : 0;
    long bits = rest && *rest == ',' ? strtol(rest + 1, NULL, 10) : 128;
    if (!rest || scale < 0 || scale > 38 || (bits != 32 && bits != 64 && bits != 128) ||
        strlen(name) >= ID_TYPE_BYTES) {
        *type = (arrow_type){.title = "decimal256, or a decimal of an odd scale"};
        return;
    }
    type->scale = (int)scale;
    type->width = (unsigned)bits / 8;
    type->title = scale ? "decimal with a fraction" : type->title;
}

arrow_type arrow_type_named(const char *name) {
    const arrow_type *row = types;
    while (!is_called(row, name))
        row++;
    arrow_type type = *row;
    strncpy(type.name, name, sizeof type.name - 1);
    if (type.kind == ARROW_DECIMAL)
        read_decimal(&type, name);
    return type;
}

arrow_type arrow_type_of(const struct ArrowSchema *field) {
    if (field->dictionary) {
        arrow_kind keys = arrow_type_named(field->format).kind;
        if ((keys != ARROW_SIGNED && keys != ARROW_UNSIGNED) || field->dictionary->dictionary)
            return arrow_type_named("");
        field = field->dictionary;
    }
    bool uuid = strcmp(field->format, "w:16") == 0 &&
                field_same(arrow_metadata(field, EXTENSION_KEY), field_of_string(UUID_EXTENSION));
    return arrow_type_named(uuid ? UUID_EXTENSION : field->format);
}

static const char *join_integers(const arrow_type *one, const arrow_type *other) {
    if (one->kind == ARROW_DECIMAL || other->kind == ARROW_DECIMAL)
        return "d:38,0";
    const arrow_type *wider = one->width > other->width ? one : other;
    if (one->kind == other->kind || (wider->kind == ARROW_SIGNED && one->width != other->width))
        return wider->name;
    return wider->width < 8 ? "l" : "d:20,0";
}

static const char *join(const arrow_type *one, const arrow_type *other) {
    if (strcmp(one->name, other->name) == 0)
        return one->name;
    if (arrow_is_integer(one) && arrow_is_integer(other))
        return join_integers(one, other);
    if (one->kind == ARROW_UUID && other->kind == ARROW_UUID)
        return UUID_EXTENSION;
    if (arrow_is_text(one) && arrow_is_text(other))
        return one->binary || other->binary ? "Z" : "U";
    if (arrow_is_text(one) || arrow_is_text(other))
        return arrow_is_text(one) ? one->name : other->name;
    return "";
}

void id_type_add(id_type *type, const char *name) {
    arrow_type before = arrow_type_named(type->any ? type->name : name);
    arrow_type added = arrow_type_named(name);
    *type = (id_type){.any = true};
    snprintf(type->name, sizeof type->name, "%s", join(&before, &added));
}

/* A 32-bit length, and then the bytes. */
static text_span take_counted(const char **next) {
    int32_t length = 0;
    memcpy(&length, *next, sizeof length);
    const char *start = *next + sizeof length;
    *next = start + MAX(length, 0);
    return (text_span){start, *next};
}

text_span arrow_metadata(const struct ArrowSchema *schema, const char *key) {
    int32_t pairs = 0;
    const char *next = schema->metadata;
    if (next) {
        memcpy(&pairs, next, sizeof pairs);
        next += sizeof pairs;
    }
    for (; pairs > 0; pairs--) {
        text_span found = take_counted(&next), value = take_counted(&next);
        if (field_same(found, field_of_string(key)))
            return value;
    }
    return field_of_string("");
}

/* Where each byte's two digits lie. */
static const uint8_t uuid_places[UUID_BYTES] = {0,  2,  4,  6,  9,  11, 14, 16,
                                                19, 21, 24, 26, 28, 30, 32, 34};

void uuid_spell(const uint8_t bytes[UUID_BYTES], char *text) {
    static const char digits[] = "0123456789abcdef";
    text[8] = text[13] = text[18] = text[23] = '-';
    for (size_t i = 0; i < UUID_BYTES; i++) {
        text[uuid_places[i]] = digits[bytes[i] >> 4];
        text[uuid_places[i] + 1] = digits[bytes[i] & 15];
    }
}

static unsigned digit_value(char digit) {
    return ((unsigned)digit & 15) + 9 * ((unsigned)digit >> 6 & 1);
}

bool uuid_parse(text_span text, uint8_t bytes[UUID_BYTES]) {
    if (field_length(text) != UUID_LENGTH)
        return false;
    for (size_t i = 0; i < UUID_BYTES; i++) {
        const char *pair = text.start + uuid_places[i];
        bytes[i] = (uint8_t)(digit_value(pair[0]) << 4 | digit_value(pair[1]));
    }
    char again[UUID_LENGTH];
    uuid_spell(bytes, again);
    return memcmp(again, text.start, UUID_LENGTH) == 0;
}
