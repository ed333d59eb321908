/* What a WebGraph's NAME.properties says of the bits in its NAME.graph. */
#ifndef WEIR_WEBGRAPH_PROPERTIES_H
#define WEIR_WEBGRAPH_PROPERTIES_H

#include "webgraph_codes.h"

/* The kinds of number in a list, each of which has its own code. */
typedef enum list_field {
    LIST_DEGREE,
    LIST_REFERENCE,
    LIST_BLOCK_COUNT,
    LIST_BLOCK,
    LIST_INTERVAL,
    LIST_RESIDUAL,
    LIST_FIELDS
} list_field;

typedef struct webgraph_properties {
    uint64_t vertices, arcs;
    uint64_t window;            /* how many lists back one may be copied from */
    uint64_t shortest_interval; /* 0 if there are no intervals */
    bool little;                /* the order of bits */
    number_code codes[LIST_FIELDS];
} webgraph_properties;

/* Reads those beside the file `lists`. */
weir_status webgraph_read_properties(weir_context *context, const char *lists,
                                     webgraph_properties *properties, weir_error *error);

#endif
