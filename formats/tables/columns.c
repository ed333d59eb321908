/* The names that columns go by, and the --columns option. */
#include "columns.h"

#include <stdlib.h>
#include <string.h>

/* Lists of names, the likeliest first. */
#define ID_NAMES "id,:id,vertex,node,vertex_id,node_id,nodeid,vertex id,node id,name"
static const char *const usual_names[][ROLES] = {
    [TABLE_EDGES] = {"source,src,from,origin,:start_id",
                     "target,dst,to,dest,destination,tgt,:end_id",
                     "weight,weights,edge_weight,edge weight,w,cost,distance,length,value", "type"},
    [TABLE_VERTICES] = {ID_NAMES},
    [TABLE_INPUTS] = {ID_NAMES, [ROLE_WEIGHT] = "weight,value"},
    [TABLE_LABELS] = {ID_NAMES, [ROLE_WEIGHT] = "label,name,title"},
};
static const char other_names[] = "time,timestamp,ts,t,date,datetime,year,id,label,type";

/* Takes the next entry of a list with commas, which is NULL after the last. */
static text_span next_entry(const char **list) {
    text_span entry = {*list, strchrnul(*list, ',')};
    *list = *entry.end ? entry.end + 1 : NULL;
    return field_trim(entry);
}

/* Whether `field` is `name` with a qualifier: "source_id", "FromNodeId", "weight (kg)". */
static bool qualifies(text_span field, text_span name) {
    if (!field_begins(field, name))
        return false;
    field.start += field_length(name);
    return field_length(field) == 0 || !is_letter(*field.start) ||
           field_begins(field, field_of_string("id")) ||
           field_begins(field, field_of_string("node")) ||
           field_begins(field, field_of_string("vertex"));
}

static unsigned find_name(cell_cursor header, text_span name, bool exactly) {
    table_cell cell;
    for (unsigned column = 0; cell_next(&header, &cell); column++)
        if (exactly ? field_equals(cell.text, name) : qualifies(cell.text, name))
            return column;
    return NO_COLUMN;
}

static unsigned find_any(cell_cursor header, const char *list, bool exactly) {
    unsigned column = NO_COLUMN;
    while (list && column == NO_COLUMN)
        column = find_name(header, next_entry(&list), exactly);
    return column;
}

column_map columns_named(cell_cursor header, const column_choice *choice, table_kind kind,
                         bool exactly) {
    column_map map;
    for (unsigned role = 0; role < ROLES; role++) {
        if (choice->names[role].start) {
            map.of[role] = find_name(header, choice->names[role], true);
            continue;
        }
        map.of[role] = find_any(header, usual_names[kind][role], true);
        if (map.of[role] == NO_COLUMN && !exactly && kind == TABLE_EDGES)
            map.of[role] = find_any(header, usual_names[kind][role], false);
    }
    /* A lone "name" is the id, and not its label too. */
    if (kind == TABLE_LABELS && map.of[ROLE_WEIGHT] == map.of[ROLE_SOURCE])
        map.of[map.of[ROLE_SOURCE] == 0 ? ROLE_WEIGHT : ROLE_SOURCE] = NO_COLUMN;
    return map;
}

bool column_rules_out_weight(text_span name) {
    for (const char *list = other_names; list;)
        if (qualifies(name, next_entry(&list)))
            return true;
    return false;
}

static bool choose_one(text_span entry, unsigned role, column_choice *choice) {
    if (entry.start + strspn(entry.start, "-0123456789") < entry.end) {
        choice->names[role] = entry;
        choice->by_name = true;
        return true;
    }
    char *end;
    unsigned long number = strtoul(entry.start, &end, 10);
    choice->numbers.of[role] = (unsigned)(number - 1);
    return end == entry.end && number >= 1 && number <= TEXT_CHUNK;
}

weir_status columns_choose(const char *option, column_choice *choice, weir_error *error) {
    *choice = (column_choice){.given = option != NULL, .numbers = NO_COLUMNS};
    if (!option)
        return WEIR_OK;
    text_span entries[ROLES];
    unsigned count = 0;
    bool valid = true;
    for (const char *list = option; valid && list; count++) {
        entries[count] = next_entry(&list);
        valid = count <= ROLE_WEIGHT && choose_one(entries[count], count, choice);
        for (unsigned earlier = 0; earlier < count; earlier++)
            valid = valid && !field_equals(entries[earlier], entries[count]);
    }
    if (valid && count > ROLE_TARGET)
        return WEIR_OK;
    return weir_fail(error, WEIR_BAD_ARGUMENT,
                     "--columns %s is not SOURCE,TARGET[,WEIGHT] (give two or three different "
                     "columns, as numbers from 1 or as names in the header)",
                     field_quote(field_of_string(option)).text);
}
