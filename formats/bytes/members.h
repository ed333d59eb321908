/* Choosing an archive's members as they go by, since a stream cannot be listed beforehand.
 *
 * A member whose name marks it as the graph is taken at once. Any other is taken only when it is
 * the sole candidate, which is known at the end; the archive is then read again. A pipe cannot be,
 * so there the first candidate is taken on trust, and a second one is a failure. */
#ifndef WEIR_MEMBERS_H
#define WEIR_MEMBERS_H

#include "file_names.h"
#include "weir.h"

/* Set the first four, and zero the rest. */
typedef struct member_choice {
    const char *archive;
    const char *wanted; /* a member's path or own name, or a folder of members; may be NULL */
    bool graph;         /* whether it is a graph that is sought, rather than a list */
    bool one_pass;

    name_list members, candidates, passed;
    file_name candidate; /* the last */
    file_kind kind;      /* of those taken; FILE_ASIDE before the first */
    file_name group;     /* what they have in common */
    size_t taken;        /* companions aside */
    bool ambiguous, passed_table;
} member_choice;

/* What to read the next member as: FILE_ASIDE if it is not to be read. */
file_kind member_choose(member_choice *choice, const char *path);

/* After the last. `*again` says to read the archive once more, wanting `choice->candidate`. */
weir_status member_conclude(const member_choice *choice, bool *again, weir_error *error);

#endif
