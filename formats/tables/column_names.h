/* What a header's names say about their columns. */
#ifndef WEIR_COLUMN_NAMES_H
#define WEIR_COLUMN_NAMES_H

#include "fields.h"

/* A name in lower case, with and without a space between its words: "FromNodeId" is "from node id"
 * and "fromnodeid". */
typedef struct column_name {
    char words[96], letters[96];
} column_name;

column_name column_name_of(text_span text);

typedef enum name_sense {
    SENSE_NONE,
    SENSE_INDEX,  /* none at all, or what pandas and R make of that */
    SENSE_WEIGHT, /* the usual names for one, perhaps with a unit */
    SENSE_MEASURE,
    SENSE_MOMENT,
    SENSE_TIME, /* a moment or a duration */
    SENSE_TAG,  /* a type or a label */
    SENSE_KEY
} name_sense;

name_sense name_sense_of(const column_name *name);

/* The letters of the names that leave no doubt which column of a list has the vertices. */
#define VERTEX_NAMES "id vertex node vertexid nodeid"

/* As "depot_id" and "nearest_node" do. */
bool name_ends_as_id(const column_name *name);

/* How surely two names are those of a source and a target, in that order. */
typedef enum pair_rank {
    PAIR_NONE,
    PAIR_LOOSE,  /* from_user and to_item; src and to */
    PAIR_TITLES, /* source_name and target_name */
    PAIR_MARKED, /* protein1 and protein2 */
    PAIR_KEYS,   /* page_id_from and page_id_to */
    PAIR_IDS,    /* id_l and id_r; u and v */
    PAIR_KNOWN   /* source and target */
} pair_rank;

typedef struct name_pair {
    pair_rank rank;
    bool worded; /* by words such as "from" and "to", which data hardly are */
} name_pair;

name_pair names_pair(const column_name *source, const column_name *target);

/* Whether the ends' names are of different things, as "userId" and "movieId" are. */
bool names_differ_in_kind(const column_name *source, const column_name *target);

#endif
