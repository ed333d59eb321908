/* Naming each group by the least position among its members. */
#include "array_shuffle.h"
#include "fail.h"
#include "ids.h"
#include "result.h"

#define OFFERS_AT_ONCE 1024

typedef struct offer {
    uint32_t group, position;
} offer;

typedef struct naming {
    entry_array *groups, *positions;
    entry_array *least; /* by group */
    array_shuffle *shuffle;
} naming;

static weir_status offer_positions(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const naming *naming = data;
    const uint32_t *positions =
        naming->positions ? (const uint32_t *)naming->positions->bytes : NULL;
    size_t stride = naming->groups->entry_bits / 8;
    for (offer last = {WEIR_NONE, 0}; first < end;) {
        offer offers[OFFERS_AT_ONCE];
        size_t count = 0;
        for (; first < end && count < OFFERS_AT_ONCE; first++) {
            offer next = {.position = positions ? positions[first] : first};
            memcpy(&next.group, naming->groups->bytes + first * stride, sizeof next.group);
            if (next.group >= naming->groups->count)
                return weir_fail(error, WEIR_BAD_ARGUMENT,
                                 "the result has the group %u, and no vertex has that index",
                                 next.group);
            if (next.group != last.group || next.position < last.position)
                offers[count++] = last = next;
        }
        array_shuffle_send(naming->shuffle, offers, count);
    }
    return WEIR_OK;
}

/* `least` holds complements, so that the many entries that name no group stay untouched zeros. */
static weir_status keep_least(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    uint32_t *least = data;
    const offer *offers = delivery->records;
    for (const offer *next = offers; next < offers + delivery->count; next++)
        least[next->group] = MAX(least[next->group], ~next->position);
    return WEIR_OK;
}

static weir_status complement(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    uint32_t *groups = data;
    for (uint32_t i = first; i < end; i++)
        groups[i] = ~groups[i];
    return WEIR_OK;
}

static weir_status find_least(const weir_graph *graph, naming *naming, weir_error *error) {
    TRY(array_create_to_fit(graph->context, graph->header.vertices, 32, &naming->least, error));
    if (!ids_follow_indexes(graph))
        TRY(ids_load_positions(graph, &naming->positions, error));
    shuffle_options options = {
        sizeof(offer), {{naming->least, true}}, keep_least, .data = naming->least->bytes};
    const array_use uses[] = {{naming->groups, false}, {naming->positions, false}};
    TRY(array_shuffle_create(&options, &naming->shuffle, error));
    TRY(array_walk(uses, LENGTH(uses), offer_positions, naming, error));
    return array_shuffle_flush(naming->shuffle, error);
}

weir_status result_name_groups(weir_result *result, weir_error *error) {
    naming naming = {.groups = result->values.entries};
    array_complete(naming.groups);
    weir_status status = find_least(result->graph, &naming, error);
    array_shuffle_free(naming.shuffle);
    array_free(naming.positions);
    if (status == WEIR_OK)
        status = array_gather(naming.groups, naming.groups, naming.least, error);
    array_free(naming.least);
    TRY(status);
    return array_walk(&(array_use){naming.groups, true}, 1, complement, naming.groups->bytes,
                      error);
}
