/* The conventions by which collections and warehouses name their files. */
#include "file_names.h"

#include "arithmetic.h"
#include "weir.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

const char *const container_endings[] = {"",     ".gz",  ".bz2",  ".xz",  ".zst",  ".zstd", ".zip",
                                         ".tar", ".tgz", ".tbz2", ".txz", ".tzst", NULL};

/* The first that matches a file's own name, in any letter case. */
static const struct {
    const char *pattern;
    file_kind kind;
} conventions[] = {
    {"_*.[ct]sv", FILE_OTHER},
    {"[._]*", FILE_ASIDE},
    {"*.e", FILE_EDGES},
    {"*.v", FILE_VERTICES},
    {"*.properties", FILE_PROPERTIES},
    {"*.crc", FILE_ASIDE},
    {"*.md5", FILE_ASIDE},
    {"*.sha[0-9]*", FILE_ASIDE},
    {"*[0-9]sums", FILE_ASIDE},
    {"checksums", FILE_ASIDE},
    {"*.md", FILE_ASIDE},
    {"*.pdf", FILE_ASIDE},
    {"*.html", FILE_ASIDE},
    {"*.png", FILE_ASIDE},
    {"*.jpg", FILE_ASIDE},
    {"*.bib", FILE_ASIDE},
    {"*readme", FILE_ASIDE},
    {"*readme[!a-z]*", FILE_ASIDE},
    {"licen[cs]e", FILE_ASIDE},
    {"licen[cs]e.txt", FILE_ASIDE},
    {"copying", FILE_ASIDE},
    {"citation.cff", FILE_ASIDE},
    {"thumbs.db", FILE_ASIDE},
    {"desktop.ini", FILE_ASIDE},
    {"meta.*", FILE_ASIDE},
    {"ent.*", FILE_ASIDE},
    {"out.*", FILE_KONECT},
    {"part-*", FILE_PART},
};

const char *name_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool name_ends_with(const char *path, const char *ending) {
    const char *own = strrchr(name_base(path), '.');
    return own && strcasecmp(own, ending) == 0;
}

static const char *ending_among(const char *path, const char *const *endings) {
    while (*endings && !name_ends_with(path, *endings))
        endings++;
    return *endings;
}

file_name name_unpacked(const char *path) {
    file_name name;
    (void)snprintf(name.text, sizeof name.text, "%s", path);
    for (const char *ending; (ending = ending_among(name.text, container_endings));)
        name.text[strlen(name.text) - strlen(ending)] = 0;
    return name;
}

bool name_is_table(const char *path) {
    static const char *const endings[] = {".csv",      ".tsv", ".txt", ".edges",
                                          ".edgelist", ".el",  NULL};
    return ending_among(name_unpacked(path).text, endings);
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
    if (strstr(path, "__MACOSX/") || fnmatch("*/.[!.]*/*", path, 0) == 0 ||
        fnmatch(".[!./]*/*", path, 0) == 0)
        return FILE_ASIDE;
    for (size_t i = 0; i < LENGTH(conventions); i++)
        if (fnmatch(conventions[i].pattern, name_base(name.text), FNM_CASEFOLD) == 0)
            return conventions[i].kind == FILE_KONECT && name_is_table(path) ? FILE_OTHER
                                                                             : conventions[i].kind;
    return is_named_matrix(name.text, holder) ? FILE_MATRIX : FILE_OTHER;
}

void name_list_add(name_list *list, const char *name) {
    const char *comma = list->count++ ? ", " : "";
    if (list->full)
        return;
    size_t used = strlen(list->text);
    list->full = used + strlen(name) + sizeof ", , ..." > sizeof list->text;
    (void)snprintf(list->text + used, sizeof list->text - used, "%s%s", comma,
                   list->full ? "..." : name);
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
