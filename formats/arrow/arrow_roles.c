/* The table's first rows are spelled as CSV for the sniffer, so one set of rules chooses columns.
 * Of a file, only those are read for it whose values could sway the choice. */
#include "arrow_roles.h"

#include "column_names.h"
#include "decimal.h"
#include "fail.h"
#include "file_names.h"
#include "sample.h"

#include <stdio.h>

#define CELL_BYTES (FIELD_NAME_BYTES + 3) /* with its quotes and comma */
#define SAMPLE_BYTES (256 * KIB)
#define FILE_BATCH_ROWS 65536

_Static_assert(SAMPLE_BYTES > 2 * SAMPLE_COLUMNS * CELL_BYTES, "a header and a row must fit");

typedef struct opening {
    unsigned count;
    char names[SAMPLE_COLUMNS][FIELD_NAME_BYTES];
    arrow_type types[SAMPLE_COLUMNS];
    arrow_column sampled[SAMPLE_COLUMNS];
    char text[SAMPLE_BYTES + 16];
} opening;

/* pandas saves the index of a frame that was filtered or sorted so. */
static bool is_pandas_index(const char *name) {
    return strncmp(name, "__index_level_", strlen("__index_level_")) == 0;
}

static char *spell_text(char *next, text_span text) {
    *next++ = '"';
    for (size_t i = 0; i < MIN(field_length(text), FIELD_NAME_BYTES); i++)
        *next++ = (char)(strchr("\"\\\r\n", text.start[i]) ? '?' : text.start[i]);
    *next++ = '"';
    return next;
}

static char *spell_cell(char *next, const opening *opening, unsigned column,
                        const struct ArrowArray *batch, int64_t row, locale_t locale) {
    const arrow_type *type = &opening->types[column];
    arrow_cell cell;
    char buffer[SPELLING_BYTES];
    if (type->kind == ARROW_TRUTH || type->kind == ARROW_MOMENT)
        return stpcpy(next, type->kind == ARROW_TRUTH ? "true" : "2000-01-01");
    if (!batch || opening->sampled[column].child < 0 ||
        arrow_locate(&opening->sampled[column], batch, row, &cell) != CELL_PRESENT)
        return stpcpy(next, "NA");
    if (!arrow_holds_ids(type))
        return decimal_real(next, arrow_real(cell), locale);
    text_span text = arrow_spell(cell, buffer);
    return !text.start              ? stpcpy(next, "NA")
           : arrow_is_integer(type) ? mempcpy(next, text.start, field_length(text))
                                    : spell_text(next, text);
}

static char *spell_row(char *next, const opening *opening, const struct ArrowArray *batch,
                       int64_t row, locale_t locale) {
    for (unsigned column = 0; column < opening->count; column++) {
        next = spell_cell(next, opening, column, batch, row, locale);
        *next++ = column + 1 < opening->count ? ',' : '\n';
    }
    return next;
}

/* With no batches, one row stands for them. `*whole` says that no row was left out. */
static text_chunk spell_opening(opening *opening, const arrow_table *table, locale_t locale,
                                bool *whole) {
    const batch_group *group = table->groups;
    char *next = opening->text;
    const char *last = next + SAMPLE_BYTES - (size_t)opening->count * CELL_BYTES;
    for (unsigned column = 0; column < opening->count; column++) {
        next = spell_text(next, field_of_string(opening->names[column]));
        *next++ = column + 1 < opening->count ? ',' : '\n';
    }
    uint64_t rows = 0;
    for (const struct ArrowArray *batch = group->batches; batch < group->batches + group->count;
         batch++)
        for (int64_t row = 0; row < batch->length && rows < SAMPLE_ROWS && next <= last;
             row++, rows++)
            next = spell_row(next, opening, batch, row, locale);
    *whole = table->ended && rows == table->rows;
    next = rows > 0 ? next : spell_row(next, opening, NULL, 0, locale);
    return (text_chunk){opening->text, next, .line = 1};
}

static bool is_worth_sampling(const char *name, const arrow_type *type, bool told) {
    return told ? arrow_is_text(type) &&
                      strcmp(column_name_of(field_of_string(name)).letters, "type") == 0
                : (arrow_holds_ids(type) || arrow_is_number(type)) && !is_pandas_index(name);
}

/* `told` says that the options leave no choice but that of Gephi's column for the direction. */
static weir_status take_opening(opening *opening, arrow_table *table, bool told,
                                weir_error *error) {
    const char *wanted[SAMPLE_COLUMNS];
    size_t count = 0;
    opening->count = (unsigned)MIN(table->schema.n_children, SAMPLE_COLUMNS);
    for (unsigned column = 0; column < opening->count; column++) {
        char *name = opening->names[column];
        snprintf(name, FIELD_NAME_BYTES, "%s", arrow_field_name(&table->schema, column));
        opening->types[column] = arrow_type_of(table->schema.children[column]);
        bool worth = is_worth_sampling(name, &opening->types[column], told);
        opening->sampled[column].child = worth ? (int64_t)column : -1;
        if (worth)
            wanted[count++] = name;
    }
    if (count == 0)
        return WEIR_OK;
    TRY(arrow_table_open(table, wanted, count, SAMPLE_ROWS + 1, error));
    TRY(arrow_table_fetch(table, table->groups, SAMPLE_ROWS + 1, error));
    for (unsigned column = 0; column < opening->count; column++) {
        arrow_column *sampled = &opening->sampled[column];
        if (table->is_file && sampled->child >= 0)
            sampled->child = arrow_find_field(&table->schema, opening->names[column]);
        *sampled = arrow_column_at(&table->schema, sampled->child);
        if (strcmp(sampled->type.name, opening->types[column].name) != 0)
            sampled->child = -1;
        TRY(arrow_check_group(table, table->groups, sampled, error));
    }
    return WEIR_OK;
}

static bool may_be_ends(const column_name *one, const column_name *other) {
    return names_pair(one, other).rank || names_pair(other, one).rank;
}

/* A Hive partition's folders are named COLUMN=VALUE, and its files lack those columns. */
static weir_status check_partition(const opening *opening, const reader_job *job,
                                   weir_error *error) {
    const char *path = job->text->name;
    for (const char *folder = path, *end; (end = strchr(folder, '/')); folder = end + 1) {
        text_span key = {folder, memchr(folder, '=', (size_t)(end - folder))};
        if (!key.end)
            continue;
        column_name name = column_name_of(key);
        bool needed = name_sense_of(&name) == SENSE_WEIGHT && !job->options->unweighted;
        bool present = false;
        for (unsigned column = 0; column < opening->count; column++) {
            column_name other = column_name_of(field_of_string(opening->names[column]));
            needed |= may_be_ends(&name, &other);
            present |= strcmp(name.letters, other.letters) == 0;
        }
        if (needed && !present)
            return weir_fail(error, WEIR_BAD_INPUT,
                             "%s: column %s may be an end or the weight, but is only in the names "
                             "of the folders (partition by another column, or choose among the "
                             "file's own with --columns)",
                             path, field_quote(key).text);
    }
    return WEIR_OK;
}

/* Leaves out the columns that will not be read, and refuses those that cannot be. */
static weir_status keep_roles(arrow_roles *roles, const opening *opening, const char *name,
                              weir_error *error) {
    dialect *dialect = &roles->dialect;
    for (column_role role = 0; role < ROLES; role++) {
        unsigned *column = &dialect->columns[role];
        if (role == ROLE_WEIGHT && !dialect->weighted)
            *column = NO_COLUMN;
        if (*column == NO_COLUMN)
            continue;
        if (*column >= opening->count)
            return weir_fail(error, WEIR_BAD_INPUT, "%s: there is no column %u", name, *column + 1);
        const arrow_type *type = &opening->types[*column];
        roles->types[role] = *type;
        memcpy(roles->names[role], opening->names[*column], FIELD_NAME_BYTES);
        if (role <= ROLE_TARGET ? arrow_holds_ids(type)
            : role == ROLE_TYPE ? arrow_is_text(type)
                                : arrow_is_number(type))
            continue;
        if (role == ROLE_WEIGHT && dialect->weights_may_go) {
            snprintf(roles->reading.weight_doubt, WEIR_MAX_DOUBT, WEIGHTS_NOT_ALL_NUMBERS);
            dialect->weighted = roles->reading.weighted = false;
        } else if (role != ROLE_TYPE) {
            return weir_fail(error, WEIR_BAD_INPUT, "%s: column %s has the type %s, but %s", name,
                             field_quote(field_of_string(roles->names[role])).text, type->title,
                             role <= ROLE_TARGET
                                 ? "ids are integers, strings or UUIDs (cast it, or choose another "
                                   "with --columns)"
                                 : "weights are numbers (cast it; --unweighted ignores weights)");
        }
        *column = NO_COLUMN;
    }
    return WEIR_OK;
}

static uint64_t hash_names(const struct ArrowSchema *schema) {
    uint64_t hash = 0;
    for (int64_t child = 0; child < schema->n_children; child++) {
        const char *name = arrow_field_name(schema, child);
        hash += is_pandas_index(name) ? 0 : XXH3_64bits(name, strlen(name));
    }
    return hash;
}

static weir_status choose(arrow_roles *roles, reader_job *job, arrow_table *table, table_kind kind,
                          opening *opening, weir_error *error) {
    bool told = job->options->columns != NULL, whole = false;
    roles->names_hash = hash_names(&table->schema);
    TRY(take_opening(opening, table, told, error));
    TRY(table->is_file && !told && kind == TABLE_EDGES ? check_partition(opening, job, error)
                                                       : WEIR_OK);
    text_chunk text = spell_opening(opening, table, job->text->locale, &whole);
    TRY(sniff_columns(job, kind, text, whole, &roles->dialect, error));
    roles->reading = job->reading;
    return keep_roles(roles, opening, table->name, error);
}

static bool are_alike(const arrow_type *one, const arrow_type *other) {
    return arrow_is_text(one) ? arrow_is_text(other) : strcmp(one->name, other->name) == 0;
}

/* The table is open with the columns of the roles, at least. */
static weir_status find_columns(const arrow_roles *roles, const arrow_table *table, bool by_place,
                                arrow_column columns[ROLES], weir_error *error) {
    for (column_role role = 0; role < ROLES; role++) {
        unsigned place = roles->dialect.columns[role];
        if (place == NO_COLUMN)
            continue;
        arrow_column *column = &columns[role];
        const char *name = roles->names[role];
        *column = arrow_column_at(&table->schema,
                                  by_place ? place : arrow_find_field(&table->schema, name));
        if (column->child < 0)
            return weir_fail(error, WEIR_BAD_INPUT,
                             "%s: there is no column %s, as there is in %s (the parts of a graph "
                             "must have one schema)",
                             table->name, field_quote(field_of_string(name)).text, roles->first);
        if (!are_alike(&column->type, &roles->types[role]))
            return arrow_fail(table, column->child, 0, error,
                              "has the type %s, but in %s it is %s (the parts of a graph must have "
                              "one schema)",
                              column->type.title, roles->first, roles->types[role].title);
        for (column_role earlier = 0; earlier < role && !by_place; earlier++)
            if (columns[earlier].child == column->child)
                return arrow_fail(table, column->child, 0, error, "is there twice (rename one)");
    }
    return WEIR_OK;
}

/* A column that the first part lacks might have changed the choice. */
static weir_status follow(const arrow_roles *roles, const reader_job *job, const arrow_table *table,
                          arrow_column columns[ROLES], weir_error *error) {
    TRY(find_columns(roles, table, false, columns, error));
    if (job->options->columns || hash_names(&table->schema) == roles->names_hash)
        return WEIR_OK;
    name_list names = {0};
    for (int64_t child = 0; child < table->schema.n_children; child++)
        name_list_add(&names, arrow_field_name(&table->schema, child));
    return weir_fail(error, WEIR_BAD_INPUT,
                     "%s: its columns (%s) are not those of %s (the parts of a graph must have one "
                     "schema, unless --columns chooses)",
                     table->name, names.text, roles->first);
}

static weir_status decide(arrow_roles *roles, reader_job *job, arrow_table *table, table_kind kind,
                          weir_error *error) {
    arena *arena = &job->text->arena;
    opening *opening = arena_take(arena, 1, sizeof *opening);
    TRY(arena_check(arena, error));
    TRY(choose(roles, job, table, kind, opening, error));
    arena_drop(arena, opening);
    snprintf(roles->first, sizeof roles->first, "%s", table->name);
    return WEIR_OK;
}

static weir_status open_roles(const arrow_roles *roles, arrow_table *table, weir_error *error) {
    const char *wanted[ROLES];
    size_t count = 0;
    for (column_role role = 0; role < ROLES; role++)
        if (roles->dialect.columns[role] != NO_COLUMN)
            wanted[count++] = roles->names[role];
    return arrow_table_open(table, wanted, count, FILE_BATCH_ROWS, error);
}

/* Writers give the columns of an empty part any type. */
static bool is_empty(arrow_table *table) {
    return !table->failed && arrow_table_fetch(table, table->groups, 1, NULL) == WEIR_OK &&
           table->rows == 0;
}

weir_status arrow_roles_assign(arrow_roles *roles, reader_job *job, arrow_table *table,
                               table_kind kind, arrow_column columns[ROLES], weir_error *error) {
    for (column_role role = 0; role < ROLES; role++)
        columns[role].child = -1;
    TRY(arrow_table_open(table, NULL, 0, 1, error));
    text_span said = arrow_metadata(&table->schema, DIRECTION_KEY);
    weir_direction direction = field_is_among(said, "undirected") ? WEIR_UNDIRECTED
                               : field_is_among(said, "directed") ? WEIR_DIRECTED
                                                                  : WEIR_DIRECTION_AUTO;
    job->reading.direction = direction = kind == TABLE_EDGES ? direction : WEIR_DIRECTION_AUTO;
    bool first = !*roles->first;
    weir_status status =
        first ? decide(roles, job, table, kind, error) : follow(roles, job, table, columns, error);
    if (status == WEIR_OK) {
        TRY(open_roles(roles, table, error));
        TRY(find_columns(roles, table, first && !table->is_file, columns, error));
        TRY(arrow_table_fetch(table, table->groups, 1, error));
    } else if (status != WEIR_BAD_INPUT || !is_empty(table)) {
        return status;
    } else {
        columns[ROLE_SOURCE].child = -1;
    }
    job->reading = table->rows > 0 ? roles->reading : (reading){0};
    job->reading.direction = direction ? direction : job->reading.direction;
    if (first && table->rows == 0)
        *roles = (arrow_roles){.first = ""};
    return WEIR_OK;
}
