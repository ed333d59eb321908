/* The one interface behind which every input format sits: one opened part in, batches to the spool
 * out. formats.c lists them. */
#ifndef WEIR_INPUT_FORMAT_H
#define WEIR_INPUT_FORMAT_H

#include "spool.h"
#include "text.h"

/* What a reader understood of one part. The importer compares parts, and writes the summary. */
typedef struct reading {
    weir_direction direction; /* AUTO if the file does not say */
    bool has_edges;
    bool weighted, has_weights;        /* they were read; they are there, read or not */
    bool weights_guessed;              /* nothing names them so */
    char weight_doubt[WEIR_MAX_DOUBT]; /* why none were taken, though there may be some */
    char layout[256];                  /* what was taken, in words */
    char remarks[512];       /* what else was assumed, and the flag that changes it; may be empty */
    uint64_t missing_rows;   /* skipped for a missing end */
    uint64_t title_lines;    /* skipped above the header or the data */
    uint64_t declared_edges; /* by a comment, which only checks the file; 0 if none */
    uint64_t declared_vertices; /* likewise */
    uint64_t named_line;        /* the first with an id that is text; 0 if none */
} reading;

/* Adds a clause to the remarks. */
void reading_remark(reading *reading, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

typedef struct reader_job {
    text_file *text; /* open, and unread */
    const weir_import_options *options;
    spool *spool;
    struct table_evidence *evidence; /* which all the parts share */
    reading reading;                 /* starts zeroed */
} reader_job;

typedef struct input_format {
    const char *title; /* for messages: "Matrix Market" */
    bool binary;       /* its bytes are not text: it reads them with text_read_bytes */
    /* Whether a file is surely of this format, from its opening lines (all of it if `whole`) and,
     * only where those cannot tell, its name without the container's endings. May be NULL. */
    bool (*recognize)(text_chunk opening, bool whole, const char *name);
    /* Reads on as many threads as the spare budget allows; it must work in half of BUDGET_FLOOR.
     * The caller has the context's turn, and applies `options->build`. */
    weir_status (*read)(reader_job *job, weir_error *error);
} input_format;

/* The table is an edge list or CSV. */
extern const input_format matrix_market_format, konect_format, dimacs_format, metis_format,
    adjacency_format, sif_format, binary32_format, binary64_format, table_format;

/* Reads a table whose first column lists vertices. */
weir_status read_vertex_table(reader_job *job, weir_error *error);

#endif
