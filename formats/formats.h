/* The one interface behind which every input format sits: one opened part in, batches to the spool
 * out. */
#ifndef WEIR_FORMATS_H
#define WEIR_FORMATS_H

#include "spool.h"
#include "text.h"

/* The letters before the ids of a bipartite graph's two sides. */
#define ROW_SIDE 'r'
#define COLUMN_SIDE 'c'

/* What a reader understood of one part. The importer compares parts, and writes the summary. */
typedef struct reading {
    weir_direction direction; /* AUTO if the file does not say */
    bool has_edges;
    bool weighted, has_weights;                 /* they were read; they are there, read or not */
    bool weights_guessed;                       /* nothing names them so */
    char weight_doubt[WEIR_MAX_DOUBT];          /* why none were taken, though there may be some */
    char layout[256];                           /* what was taken, in words */
    uint64_t missing_rows;                      /* skipped for a missing end */
    uint64_t declared_vertices, declared_edges; /* by a comment, which only checks the file; or 0 */
    uint64_t named_line;                        /* the first with an id that is text; or 0 */
} reading;

typedef struct reader_job {
    text_file *text; /* open, and unread */
    const weir_import_options *options;
    spool *spool;
    struct table_evidence *evidence; /* which all the parts share */
    reading reading;                 /* starts zeroed */
    uint64_t edges_before;           /* in the spool, when it went alone */
} reader_job;

/* Before text_visit, keeps a part from being read beside others. */
static inline void reader_go_alone(reader_job *job) {
    lineup_await_earlier(job->text->place);
    job->edges_before = job->spool->edges;
}

typedef struct input_format {
    const char *title; /* for messages: "Matrix Market" */
    /* Reads on as many threads as the spare budget allows; it must work in half of BUDGET_FLOOR.
     * The caller has the context's turn, and applies `options->build`. */
    weir_status (*read)(reader_job *job, weir_error *error);
    /* Whether a file is surely of this format, from its opening and, only where that cannot tell,
     * its own name. May be NULL. */
    bool (*recognize)(const text_file *text);
    bool binary; /* its bytes are not text */
} input_format;

extern const input_format matrix_market_format, konect_format, dimacs_format, metis_format,
    adjacency_format, sif_format, binary32_format, binary64_format, table_format, webgraph_format;

/* These have no `read`: they come as Arrow streams, and not as bytes. */
extern const input_format parquet_format, arrow_format;

weir_status format_named(const char *name, const input_format **format, weir_error *error);

/* Reads a part in `*format`, or if that is NULL, in the one that it sets. */
weir_status format_read(reader_job *job, const input_format **format, weir_error *error);

/* Reads a table that lists vertices. */
weir_status read_vertex_table(reader_job *job, weir_error *error);

#endif
