/* Tables of the marks by which files are known, so that no other format passes for an edge list. */
#include "signatures.h"

#include "fields.h"
#include "file_names.h"
#include "format.h"
#include "numbers.h"

#include <string.h>

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

#define BY_NETWORKX(read) " (convert it in NetworkX: write_edgelist(" read ", OUT, data=False))"
#define BY_DUCKDB " (convert it: duckdb -c \"COPY (FROM 'FILE') TO 'edges.csv'\")"
#define BY_PIPE(command) " (unpack it through a pipe: `" command " FILE | weir ... -`)"
#define SPREADSHEET "a spreadsheet (save the sheet of edges as CSV)"
#define NUMPY "NumPy data (save the edges with numpy.savetxt(OUT, edges, fmt=\"%d\"))"
#define WEB_PAGE "a web page, perhaps from a download that failed (fetch the raw file)"
#define JSON "JSON (list the edges, as with `jq -r '.links[] | [.source, .target] | @tsv' FILE`)"
#define GML "GML" BY_NETWORKX("read_gml(FILE, label=\"id\")")
#define PAJEK "a Pajek file" BY_NETWORKX("read_pajek(FILE)")
#define DOT "a Graphviz DOT file" BY_NETWORKX("nx_pydot.read_dot(FILE)")

/* Marks that are letters come with the bytes after them, since an id may begin in the same way. */
static const struct {
    container container;
    size_t offset;
    const char *magic;
    size_t length;
} containers[] = {
    {CONTAINER_TAR, 257, MAGIC("ustar\0")},
    {CONTAINER_TAR, 257, MAGIC("ustar  \0")},
    {CONTAINER_GZIP, 0, MAGIC("\x1f\x8b\x08")},
    {CONTAINER_BZIP2, 4, MAGIC("1AY&SY")},
    {CONTAINER_BZIP2, 4, MAGIC("\x17\x72\x45\x38\x50\x90")}, /* with nothing in it */
    {CONTAINER_XZ, 0, MAGIC("\3757zXZ\0")},
    {CONTAINER_ZSTD, 0, MAGIC("\x28\xb5\x2f\xfd")},
    {CONTAINER_ZSTD, 0, MAGIC("\x50\x2a\x4d\x18")}, /* a frame to skip, as pzstd writes */
    {CONTAINER_ZIP, 0, MAGIC("PK\3\4")},
    {CONTAINER_ZIP, 0, MAGIC("PK\5\6")}, /* with nothing in it */
};

static const struct {
    const char *magic;
    size_t length;
    const char *refusal;
} binaries[] = {
    {MAGIC(STORE_MAGIC), "a store, not text (a store cannot come from standard input, a pipe or an "
                         "archive: give its own file as the graph)"},
    {MAGIC("PAR1\x15"), "a Parquet file" BY_DUCKDB},
    {MAGIC("ARROW1\0"), "an Arrow file (convert it: pandas.read_feather(FILE).to_csv(OUT))"},
    {MAGIC("\xd0\xcf\x11\xe0"), SPREADSHEET},
    {MAGIC("\x93NUMPY"), NUMPY},
    {MAGIC("\x89HDF"), "an HDF5 file (write its edges as text, with h5py)"},
    {MAGIC("MATLAB 5.0 MAT"), "a MATLAB file (convert its matrix with scipy.io.mmwrite)"},
    {MAGIC("SQLite format 3\0"), "an SQLite database (export the edges: sqlite3 -csv FILE QUERY)"},
    {MAGIC("7z\xbc\xaf"), "a 7z archive" BY_PIPE("7z x -so")},
    {MAGIC("Rar!\x1a"), "a rar archive" BY_PIPE("unrar p -inul")},
    {MAGIC("\x04\x22\x4d\x18"), "an lz4 file" BY_PIPE("lz4cat")},
    {MAGIC("\x1f\x9d"), "a .Z file" BY_PIPE("zcat")},
    {MAGIC("\x1f\x8b"), "a gzip file that is cut short or damaged (fetch it again)"},
};

/* A pattern matches in any letter case. A space stands for any white space, or none; `@` for a
 * word, which may be quoted or absent; and `9` for a digit. */
static const struct {
    const char *pattern, *refusal;
} texts[] = {
    {"<graphml", "GraphML" BY_NETWORKX("read_graphml(FILE)")},
    {"<gexf", "GEXF" BY_NETWORKX("read_gexf(FILE)")},
    {"<!doctype html", WEB_PAGE},
    {"<html", WEB_PAGE},
    {"version https://git-lfs", "a Git LFS pointer, not the data (fetch that: `git lfs pull`)"},
    {"graph [", GML},
    {"creator \"", GML},
    {"*vertices 9", PAJEK},
    {"*network", PAJEK},
    {"graph @ {", DOT},
    {"digraph @ {", DOT},
    {"strict @ @ {", DOT},
    {"{ \"", JSON},
    {"[ {", JSON},
    {"[ [ 9", JSON},
    {"[ [ \"", JSON},
    {"nodedef>", "a GDF file (open it in Gephi, and export the table of edges as CSV)"},
    {"<?xml", "XML (export the edges as CSV from the program that wrote it)"},
};

static bool has_at(text_span head, size_t offset, const char *magic, size_t length) {
    return (size_t)(head.end - head.start) >= offset + length &&
           memcmp(head.start + offset, magic, length) == 0;
}

container signature_container(text_span head) {
    for (size_t i = 0; i < LENGTH(containers); i++)
        if (has_at(head, containers[i].offset, containers[i].magic, containers[i].length))
            return containers[i].container;
    return CONTAINER_NONE;
}

const char *container_title(container container) {
    static const char *const titles[] = {"", "gzip", "bzip2", "xz", "zstd", "tar", "zip"};
    return titles[container];
}

const char *signature_of_bytes(text_span head) {
    for (size_t i = 0; i < LENGTH(binaries); i++)
        if (has_at(head, 0, binaries[i].magic, binaries[i].length))
            return binaries[i].refusal;
    return memchr(head.start, 0, (size_t)(head.end - head.start))
               ? "binary data, not text (save text as UTF-8; for raw pairs of ids, give --format "
                 "binary32 or binary64)"
               : NULL;
}

static bool is_among(char character, const char *set) {
    return character && strchr(set, character);
}

static const char *skip_space(const char *next, const char *end) {
    while (next < end && is_among(*next, " \t\r\n"))
        next++;
    return next;
}

static const char *skip_until(const char *next, const char *end, const char *set) {
    while (next < end && !is_among(*next, set))
        next++;
    return next;
}

static bool matches_symbol(char symbol, char character) {
    return symbol == '9' ? is_digit(character) : lower_case(character) == symbol;
}

static bool matches(const char *pattern, const char *next, const char *end) {
    for (; *pattern; pattern++) {
        if (*pattern == ' ') {
            next = skip_space(next, end);
        } else if (*pattern == '@') {
            if (next < end && *next == '"')
                next = skip_until(next + 1, end, "\"");
            next = skip_until(next, end, " \t\r\n{,;|");
        } else if (next == end || !matches_symbol(*pattern, *next++)) {
            return false;
        }
    }
    return true;
}

const char *signature_of_text(text_span head) {
    const char *start = skip_space(head.start, head.end);
    while (start < head.end && (is_among(*start, "#%") || matches("//", start, head.end) ||
                                matches("/*", start, head.end)))
        start = skip_space(skip_until(start, head.end, "\r\n"), head.end);
    /* In XML, it is an element further on that tells. */
    bool xml = matches("<?xml", start, head.end) || matches("<!--", start, head.end);
    for (size_t i = 0; i < LENGTH(texts); i++)
        for (const char *next = start; next < head.end;
             next = xml ? skip_until(next + 1, head.end, "<") : head.end)
            if (matches(texts[i].pattern, next, head.end))
                return texts[i].refusal;
    return NULL;
}

const char *signature_of_member(const char *path) {
    if (strncmp(path, "xl/workbook.", strlen("xl/workbook.")) == 0 ||
        strcmp(path, "content.xml") == 0)
        return SPREADSHEET;
    return name_ends_with(path, ".npy") ? NUMPY : NULL;
}
