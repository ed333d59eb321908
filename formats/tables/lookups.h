/* Finding the positions of the ids that a text lists, in time linear in the text and the names.
 *
 * A few ids are sought in the store, and many in a table of all the names. If that does not fit,
 * the text is kept on disk and visited twice. The first visit only collects what each line asks,
 * and one pass over the names then answers it all. */
#ifndef WEIR_LOOKUPS_H
#define WEIR_LOOKUPS_H

#include "text.h"

#define LOOKUPS_WORKERS 32 /* at most */

typedef struct lookups lookups;

/* One worker's side. */
typedef struct asker {
    lookups *lookups;
    unsigned worker;
    bool collecting; /* nothing is found, and nothing may be made of that */
    uint64_t order;  /* of the line at hand, among those of all the files */
    char *buffers;   /* for the visitor */
    const void *setting;
} asker;

typedef struct lookups_job {
    weir_graph *graph;
    bool parallel; /* otherwise chunks are visited in order, on the caller's thread */
    size_t buffer_bytes, setting_bytes;
    weir_status (*visit)(void *data, asker *asker, text_chunk chunk, weir_error *error);
    void *data;
    bool pairs; /* a line has two ids to find, and counts as two */
} lookups_job;

/* The caller frees it even after a failure. */
weir_status lookups_create(const lookups_job *job, lookups **created, weir_error *error);
void lookups_free(lookups *lookups);

/* For use between visits, where it seeks in the store. */
asker *lookups_asker(lookups *lookups);

/* Each line, or each `end` of a pair, must begin with this, and then ask the same texts in any
 * visit, until one is found. */
weir_status asker_start_line(asker *asker, uint64_t line, unsigned end, weir_error *error);

/* The position, or WEIR_NONE. A failure waits for asker_check. */
uint32_t asker_find(asker *asker, text_span text);

/* Failing that, of the name that weir would have written so. `buffer` has ID_BUFFER bytes. */
uint32_t asker_find_spelled(asker *asker, text_span text, char *buffer);
weir_status asker_check(const asker *asker, weir_error *error);

/* Visits the rest of a file, now or later. Askers get a copy of `setting`. */
weir_status lookups_visit(lookups *lookups, text_file *text, const void *setting,
                          weir_error *error);

/* Visits what has waited. Of several faults in the lines, it gives the first. */
weir_status lookups_finish(lookups *lookups, weir_error *error);

/* More than the order of any line so far. */
uint64_t lookups_lines(const lookups *lookups);

#endif
