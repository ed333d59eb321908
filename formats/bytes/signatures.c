/* Tables of the marks by which files are known, so that no other format passes for an edge list.
 * A refusal completes "this is ...". */
#include "signatures.h"

#include "fields.h"
#include "file_names.h"
#include "format.h"
#include "numbers.h"
#include "source.h"

#include <string.h>

#define MAGIC(bytes) bytes, sizeof(bytes) - 1

/* A recipe ends at its last `$`, where the file's name goes as one word of the shell. It never
 * reaches the text of a program, and no recipe replaces a file. */
#define BY_PIPE(command) " (pipe this to weir, with - as the input: `" command " $`)"
#define BY_PYTHON(modules, code) BY_PIPE("python3 -c 'import sys," modules "; " code "'")
// clang-format off
#define BY_NETWORKX(read) " (convert it, and then read edges.csv with --vertices vertices.csv: " \
    "`python3 -c 'import csv,sys,networkx as n; f=sys.argv[1]; " read "; " \
    "k=4 if n.get_edge_attributes(g,\"weight\") else 3; " \
    "t=\"Directed\" if g.is_directed() else \"Undirected\"; " \
    "w=lambda p,r:csv.writer(open(p,\"x\",encoding=\"utf-8\"),quoting=1).writerows(r); " \
    "w(\"edges.csv\",[(\"Source\",\"Target\",\"Type\",\"Weight\")[:k]]+[(a,b,t,x)[:k] for a,b,x " \
    "in g.edges(data=\"weight\",default=1)]); w(\"vertices.csv\",zip([\"Id\",*g]))' $`)"
#define NAMED_BY(key) "; l=n.get_node_attributes(g,\"" key "\"); " \
    "g=n.relabel_nodes(g,l if len({*l.values()})==len(g) else {})"
#define GML "GML" BY_NETWORKX("g=n.read_gml(f,label=\"id\")" NAMED_BY("label"))
#define DOT "a Graphviz DOT file" BY_NETWORKX("g=n.nx_agraph.read_dot(f)")
#define NODE_LINK "JSON, perhaps of nodes and links" BY_NETWORKX("import json; d=json.load(open(" \
    "f,\"rb\")); g=n.node_link_graph({\"links\":d.get(\"edges\"),\"edges\":d.get(\"links\"),**d})")
/* NetworkX misreads lists, and igraph takes the direction from the last section, even if empty. */
#define PAJEK "a Pajek file" BY_NETWORKX("import igraph,re,tempfile; t=tempfile.TemporaryFile(); " \
    "s=re.sub(rb\"(?m)^\\*\\w+\\s*(?=\\*|\\Z)\",b\"\",open(f,\"rb\").read()); " \
    "assert not re.search(rb\"(?is)\\*a.*\\*e|\\*e.*\\*a\",s),\"mixed\"; t.write(s); t.seek(0); " \
    "g=igraph.read(t,\"pajek\").to_networkx()" NAMED_BY("name"))
// clang-format on
#define SPREADSHEET "a spreadsheet (save the sheet of edges as CSV)"
#define WEB_PAGE "a web page, perhaps from a download that failed (fetch the raw file)"
#define JSON "JSON (write its edges as CSV, with a header)"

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
    {MAGIC("PAR1\x15"),
     "a Parquet file" BY_PIPE(
         "duckdb -c \"COPY (FROM read_parquet('/dev/stdin')) TO '/dev/stdout' (HEADER)\" <")},
    {MAGIC("ARROW1\0"),
     "an Arrow file" BY_PYTHON("pyarrow.csv as c,pyarrow.feather as f",
                               "c.write_csv(f.read_table(sys.argv[1]),sys.stdout.buffer)")},
    {MAGIC("\xd0\xcf\x11\xe0"), SPREADSHEET},
    {MAGIC("\x93NUMPY"),
     "a NumPy array, which needs a row for each edge" BY_PYTHON(
         "csv,numpy", "csv.writer(sys.stdout).writerows(numpy.load(sys.argv[1]).tolist())")},
    {MAGIC("\x89HDF"), "an HDF5 file (write its edges as CSV, with h5py)"},
    {MAGIC("MATLAB 5.0 MAT"), "a MATLAB file (convert its matrix with scipy.io.mmwrite)"},
    {MAGIC("SQLite format 3\0"), "an SQLite database, whose table may not be called edges" BY_PIPE(
                                     "echo 'SELECT * FROM edges' | sqlite3 -csv -header")},
    {MAGIC("7z\xbc\xaf"), "a 7z archive (unpack it first, with 7z)"},
    {MAGIC("Rar!\x1a"), "a rar archive (unpack it first, with unrar)"},
    {MAGIC("\x04\x22\x4d\x18"), "an lz4 file" BY_PIPE("lz4cat <")},
    {MAGIC("\x1f\x9d"), "a .Z file" BY_PIPE("zcat <")},
    {MAGIC("\x1f\x8b"), "a gzip file that is cut short or damaged (fetch it again)"},
};

/* A pattern matches in any letter case. A space stands for any white space, or none; `@` for a
 * word, which may be quoted or absent; and `9` for a digit. */
static const struct {
    const char *pattern, *refusal;
} texts[] = {
    {"<graphml", "GraphML" BY_NETWORKX("g=n.read_graphml(f)")},
    {"<gexf", "GEXF" BY_NETWORKX("g=n.read_gexf(f)")},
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
    {"{ \"", NODE_LINK},
    {"[ {", JSON},
    {"[ [ 9", JSON},
    {"[ [ \"", JSON},
    {"nodedef>", "a GDF file (open it in Gephi, and export the table of edges as CSV)"},
    {"<?xml", "XML (export the edges as CSV from the program that wrote it)"},
};

bool signature_is_at(text_span head, size_t offset, const char *magic, size_t length) {
    return (size_t)(head.end - head.start) >= offset + length &&
           memcmp(head.start + offset, magic, length) == 0;
}

container signature_container(text_span head) {
    for (size_t i = 0; i < LENGTH(containers); i++)
        if (signature_is_at(head, containers[i].offset, containers[i].magic, containers[i].length))
            return containers[i].container;
    return CONTAINER_NONE;
}

const char *container_title(container container) {
    static const char *const titles[] = {"", "gzip", "bzip2", "xz", "zstd", "tar", "zip"};
    return titles[container];
}

#define SPACE " \t\r\n"

static bool matches(const char *pattern, const char *next) {
    for (; *pattern; pattern++) {
        if (*pattern == ' ') {
            next += strspn(next, SPACE);
        } else if (*pattern == '@') {
            next += *next == '"' ? 1 + strcspn(next + 1, "\"") : 0;
            next += strcspn(next, SPACE "{,;|");
        } else if (*pattern == '9' ? !is_digit(*next++) : lower_case(*next++) != *pattern) {
            return false;
        }
    }
    return true;
}

static const char *refusal_of_text(const char *start) {
    while (matches(" #", start) || matches(" %", start) || matches(" //", start) ||
           matches(" /*", start)) {
        start += strspn(start, SPACE);
        start += strcspn(start, "\r\n");
    }
    start += strspn(start, SPACE);
    /* In XML, it is an element further on that tells. */
    bool xml = matches("<?xml", start) || matches("<!--", start);
    for (size_t i = 0; i < LENGTH(texts); i++)
        for (const char *next = start; next; next = xml ? strchr(next + 1, '<') : NULL)
            if (matches(texts[i].pattern, next))
                return texts[i].refusal;
    return NULL;
}

static const char *refusal_of(text_span head, bool any_text) {
    for (size_t i = 0; i < LENGTH(binaries); i++)
        if (signature_is_at(head, 0, binaries[i].magic, binaries[i].length))
            return binaries[i].refusal;
    char text[SOURCE_HEAD + 1] = "";
    if (memccpy(text, head.start, 0, (size_t)(head.end - head.start)))
        return "binary data, not text (--encoding names the encoding of text; for raw pairs of "
               "ids, give --format binary32 or binary64)";
    return any_text ? NULL : refusal_of_text(text);
}

weir_status signature_check(text_span head, bool any_text, const char *name, bool is_file,
                            weir_error *error) {
    const char *refusal = refusal_of(head, any_text),
               *slot = refusal ? strrchr(refusal, '$') : NULL;
    if (!slot)
        return refusal ? weir_fail(error, WEIR_BAD_INPUT, "%s: this is %s", name, refusal)
                       : WEIR_OK;
    /* The name comes twice, and the recipe must not be cut. */
    int room = (int)(sizeof error->message - strlen(refusal)) / 2 - 24;
    char word[sizeof error->message] = "./", *end = word + (*name == '/' ? 0 : 2);
    for (const char *next = name; is_file && *next; next++) {
        end = *next == '\'' ? mempcpy(end, "'\\''", 4) : mempcpy(end, next, 1);
        is_file = end - word < room;
    }
    return weir_fail(error, WEIR_BAD_INPUT, "%.*s: this is %.*s'%s'%s%s", room, name,
                     (int)(slot - refusal), refusal, is_file ? word : "FILE", slot + 1,
                     is_file ? "" : "; FILE is a plain copy of it");
}

weir_status signature_check_member(const char *archive, const char *path, weir_error *error) {
    if (strncmp(path, "xl/workbook.", strlen("xl/workbook.")) == 0 ||
        strcmp(path, "content.xml") == 0)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: this is " SPREADSHEET, archive);
    if (name_ends_with(path, ".npy"))
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: this is a NumPy archive (unzip the array of edges, or "
                         "convert a sparse matrix with scipy.io.mmwrite)",
                         archive);
    return WEIR_OK;
}
