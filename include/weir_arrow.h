/* Graphs from Apache Arrow, and results to it. weir.h includes this. It uses Arrow's C stream
 * interface, which is three structs, and so needs no Arrow library.
 *
 * Types. Ids may be integers of any width and sign, decimals with no fraction that fit 64 bits,
 * string, large_string, string_view, or 16-byte UUIDs, and any of those may be in a dictionary.
 * Weights may be integers, floats or decimals. Other columns may be of any type, and are not read.
 *
 * A store records the type of its ids, and every stream gives them back in it; a dictionary's as
 * its values' type. Two ends of different integer types come back as a type that holds both. Ids
 * that came from text come back as int64, as uint64 if one needs it, or as string. To the rest of
 * weir, a UUID is a name in lower case with hyphens. Integers are names in decimal if any of them
 * is negative, as they are in a text file.
 *
 * Bindings. The command is a function too: weir_command in apps/cli/run.h, of the target weir_cli.
 * A language that collects objects in any order has each result, lookup and output hold
 * its graph or context, and each graph its context. A stream that weir has made holds nothing. */
#ifndef WEIR_ARROW_H
#define WEIR_ARROW_H

#include "weir.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Arrow's own structs, under the guards that its specification gives them ---- */

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

#pragma GCC visibility push(default)

/* ---- Streams in ---- */

/* A table for weir_import, in the `streams` of its options. They are read after its `inputs`, of
 * which there may be none. The columns are chosen as those of a CSV file with a header are, and the
 * options for those apply. Each table of edges must have the columns of the first. One whose schema
 * has the metadata "weir.direction" = "undirected" says that the graph is so.
 *
 * The import calls a stream only on the caller's thread, holds a few batches at a time, which are
 * outside the budget, and releases the stream even if it fails. A null id, a column of the wrong
 * type or a failure of the stream is WEIR_BAD_INPUT, with the name, the column and the row. Buffers
 * are trusted to be as long as their arrays say. */
typedef struct weir_stream {
    struct ArrowArrayStream *stream;
    const char *name; /* for messages, as "the data frame"; may be NULL */
    bool vertices;    /* it lists vertices, as a file in the options' `vertices` does */
} weir_stream;

/* ---- Streams out ----
 *
 * These take a turn, and put the rows in a scratch file within the budget. The stream then needs
 * nothing else: it and its batches may outlive the result, the graph and the context, and be used
 * on any thread. A batch has at most 65,536 rows and a few megabytes, and is the caller's memory.
 * After a failure `stream->release` is NULL. Text that is not UTF-8 is WEIR_BAD_INPUT. */

/* The rows of weir_result_read: `id`, then the result's own column, then `parent` and `label` if it
 * has them. Scores and distances are float64, counts and hops are int64, and groups and parents are
 * ids. An unreached vertex has an infinite distance, and null hops and parent. A missing label is
 * null. */
weir_status weir_result_stream(weir_result *result, struct ArrowArrayStream *stream,
                               weir_error *error);

/* `source`, `target` and, if there are weights, `weight` as float64. An undirected edge comes once,
 * and the schema has the metadata "weir.direction". */
weir_status weir_edges_stream(weir_graph *graph, struct ArrowArrayStream *stream,
                              weir_error *error);

/* `id`, for every vertex by position. */
weir_status weir_vertices_stream(weir_graph *graph, struct ArrowArrayStream *stream,
                                 weir_error *error);

/* ---- Parquet and Arrow files ----
 *
 * weir has no code for these formats. A host that has, as the Python package has in PyArrow, gives
 * a context the two calls below in its options. weir_import then takes such files, which it knows
 * by their content, and walks folders of parts and Hive partitions itself. weir_output_result and
 * weir_export take WEIR_PARQUET and the like, and weir_output_create takes their extensions.
 * Without the calls, all those are WEIR_NOT_BUILT. */

typedef enum weir_file_format {
    WEIR_FILE_PARQUET,
    WEIR_FILE_ARROW /* read as an IPC file (Feather 2) or an IPC stream; written as the first */
} weir_file_format;

typedef struct weir_file_request {
    const char *path; /* of one regular file */
    weir_file_format format;
    /* The names of the columns that are needed, all of which the file has; or NULL for all. The
     * stream may have them in any order, and others too. */
    const char *const *columns;
    size_t column_count;
    size_t batch_rows; /* that would suit; any number will do */
} weir_file_request;

/* Both are called on the thread that called weir, and describe a failure in `error`, which is not
 * NULL. weir puts the file's name before the message. */
typedef struct weir_arrow_files {
    /* Opens a file as a stream, which weir releases. It does so up to three times for each: for the
     * schema, for the first rows, and for the columns that it has chosen. So read no batch until it
     * is asked for. */
    weir_status (*read)(void *data, const weir_file_request *request,
                        struct ArrowArrayStream *stream, weir_error *error);
    /* Encodes a stream, and passes the bytes in order to weir_output_text, on one thread at a time.
     * weir releases the stream afterwards, unless this has moved or released it. If the output has
     * failed or was cancelled, weir reports that in place of what this returns. */
    weir_status (*write)(void *data, struct ArrowArrayStream *stream, weir_file_format format,
                         weir_output *output, weir_error *error);
    void *data;
} weir_arrow_files;

/* WEIR_NOT_BUILT, with the remedy, unless the context has those calls. `name` is of the file that
 * would need them. No turn. */
weir_status weir_check_arrow_files(const weir_context *context, const char *name,
                                   weir_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
