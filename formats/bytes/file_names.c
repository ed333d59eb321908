/* The conventions by which collections and warehouses name their files. */
#include "file_names.h"

#include "fail.h"
#include "fields.h"
#include "file.h"

#include <fnmatch.h>
#include <stdio.h>

static const char *const kind_endings[] = {[FILE_EDGES] = ".e", ".v", ".properties", ".graph"};

/* Patterns, in any letter case, for the names of files that are never a graph. */
static const char *const asides[] = {
    "*.crc",          "*.md5",      "*.sha[0-9]*",    "*[0-9]sums", "checksums",    "*.md",
    "*.pdf",          "*.html",     "*.png",          "*.jpg",      "*.bib",        "*readme",
    "*readme[!a-z]*", "licen[cs]e", "licen[cs]e.txt", "copying",    "citation.cff", "thumbs.db",
    "desktop.ini",    "meta.*",     "ent.*"};

const char *name_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool name_ends_with(const char *path, const char *endings) {
    const char *own = strrchr(name_base(path), '.');
    return own && field_is_among(field_of_string(own), endings);
}

file_name name_unpacked(const char *path) {
    file_name name;
    snprintf(name.text, sizeof name.text, "%s", path);
    while (name_ends_with(name.text, CONTAINER_ENDINGS))
        *strrchr(name.text, '.') = 0;
    return name;
}

bool name_is_table(const char *path) {
    return name_ends_with(name_unpacked(path).text, ".csv .tsv .txt .edges .edgelist .el");
}

bool name_beside(const char *path, file_kind kind, const char **packings, file_name *name) {
    if (!**packings)
        return false;
    text_span packing = field_next_word(packings);
    return snprintf(name->text, PATH_MAX, "%s%s%.*s", name_stem(path).text, kind_endings[kind],
                    (int)field_length(packing), packing.start) < PATH_MAX;
}

weir_status name_find_beside(const char *path, file_kind kind, file_name *name, weir_error *error) {
    mode_t type = 0;
    for (const char *packings = CONTAINER_ENDINGS;
         !type && name_beside(path, kind, &packings, name);)
        TRY(file_look_up(name->text, &type, error));
    if (!type)
        *name->text = '\0';
    return WEIR_OK;
}

bool name_is_webgraph(const char *path) {
    return name_ends_with(name_unpacked(path).text, kind_endings[FILE_WEBGRAPH]);
}

bool name_in_webgraph(const char *path, bool exists, file_name *name) {
    bool has_ending = name_ends_with(name_unpacked(path).text, ".graph .properties");
    return (has_ending || !exists) &&
           snprintf(name->text, PATH_MAX, "%s%s", path, has_ending ? "" : ".properties") < PATH_MAX;
}

file_name name_stem(const char *path) {
    file_name name = name_unpacked(path);
    char *ending = strrchr(name_base(name.text), '.');
    if (ending)
        *ending = 0;
    return name;
}

static bool is_named_matrix(const char *path, const char *holder) {
    if (!name_ends_with(path, ".mtx"))
        return false;
    file_name stem = name_stem(path), held_in = name_unpacked(holder);
    const char *own = name_base(stem.text);
    if (strcmp(own, name_base(held_in.text)) == 0)
        return true;
    if (own == stem.text)
        return false;
    stem.text[own - stem.text - 1] = 0;
    return strcmp(own, name_base(stem.text)) == 0;
}

file_kind name_kind(const char *path, const char *holder) {
    file_name name = name_unpacked(path);
    const char *own = name_base(name.text);
    if (*own == '.' || *own == '_' || strstr(path, "__MACOSX/") ||
        fnmatch("*/.[!.]*/*", path, 0) == 0 || fnmatch(".[!./]*/*", path, 0) == 0)
        return FILE_ASIDE;
    for (file_kind kind = FILE_EDGES; kind <= FILE_PROPERTIES; kind++)
        if (name_ends_with(own, kind_endings[kind]))
            return kind;
    for (size_t i = 0; i < LENGTH(asides); i++)
        if (fnmatch(asides[i], own, FNM_CASEFOLD) == 0)
            return FILE_ASIDE;
    if (fnmatch("out.*", own, FNM_CASEFOLD) == 0 && !name_is_table(own))
        return FILE_KONECT;
    if (fnmatch("part-*", own, FNM_CASEFOLD) == 0)
        return FILE_PART;
    return is_named_matrix(name.text, holder) ? FILE_MATRIX : FILE_OTHER;
}

void name_list_add(name_list *list, const char *name) {
    const char *comma = list->count++ ? ", " : "";
    if (list->full)
        return;
    size_t used = strlen(list->text);
    list->full = used + strlen(name) + sizeof ", , ..." > sizeof list->text;
    snprintf(list->text + used, sizeof list->text - used, "%s%s", comma, list->full ? "..." : name);
    name_make_printable(list->text + used);
}

void name_make_printable(char *name) {
    for (const char *end = name + strlen(name); name < end;) {
        size_t bytes = weir_printable_character(name, (size_t)(end - name));
        if (bytes == 0)
            *name = '?';
        name += MAX(bytes, 1);
    }
}
