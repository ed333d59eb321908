/* Naming each group by the least position among its members. */
#include "array_shuffle.h"
#include "fail.h"
#include "ids.h"
#include "result.h"

#include <stdatomic.h>

#define AT_ONCE (4 * PAGE_PAYLOAD)
#define FIRST_POSITIONS 64

typedef struct offer {
    uint32_t group, position;
} offer;

typedef struct naming {
    const weir_graph *graph;
    entry_array *groups, *positions;
    entry_array *least; /* by group: complements, so that those of no group stay untouched zeros */
    array_shuffle *shuffle;
    uint32_t named; /* a group whose least position is known, or WEIR_NONE */
} naming;

static uint32_t group_of(const naming *naming, size_t index) {
    return ((const uint32_t *)naming->groups->bytes)[index];
}

/* The group of index 0 is the giant, if there is one, and then has one of the first positions. The
 * positions of its other members need not be read. */
static weir_status name_giant(naming *naming, weir_error *error) {
    uint32_t indexes[FIRST_POSITIONS], count = MIN(naming->groups->count, FIRST_POSITIONS);
    uint32_t giant = 0, group = 0;
    TRY(ids_read_indexes(naming->graph, 0, count, indexes, error));
    TRY(array_read(naming->groups, 0, count > 0, &giant, error));
    for (uint32_t position = 0; position < count && giant < naming->groups->count; position++) {
        TRY(array_read(naming->groups, indexes[position], 1, &group, error));
        if (group == giant) {
            naming->named = giant;
            array_shuffle_send(naming->shuffle, &(offer){giant, position}, 1);
            break;
        }
    }
    return WEIR_OK;
}

static weir_status offer_positions(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const naming *naming = data;
    for (uint32_t count; first < end; first += count) {
        uint32_t positions[AT_ONCE], others = naming->named == WEIR_NONE;
        count = MIN(end - first, AT_ONCE);
        for (size_t i = 0; i < count; i++)
            others |= group_of(naming, first + i) ^ naming->named;
        if (!others)
            continue;
        TRY(naming->positions ? array_read(naming->positions, first, count, positions, error)
                              : ids_read_positions(naming->graph, first, count, positions, error));
        offer offers[1024];
        size_t used = 0;
        for (size_t i = 0; i < count; i++) {
            offer next = {group_of(naming, first + i), positions[i]};
            if (next.group >= naming->groups->count)
                return weir_fail(error, WEIR_BAD_ARGUMENT,
                                 "the result has the group %u, and no vertex has that index",
                                 next.group);
            offers[used] = next;
            if ((used += next.group != naming->named) == LENGTH(offers)) {
                array_shuffle_send(naming->shuffle, offers, used);
                used = 0;
            }
        }
        array_shuffle_send(naming->shuffle, offers, used);
    }
    return WEIR_OK;
}

static weir_status keep_least(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    _Atomic uint32_t *least = data;
    const offer *offers = delivery->records;
    for (size_t i = 0; i < delivery->count; i++) {
        __builtin_prefetch(&least[offers[MIN(i + 16, delivery->count - 1)].group], 1);
        _Atomic uint32_t *entry = &least[offers[i].group];
        uint32_t held = atomic_load_explicit(entry, memory_order_relaxed);
        while (held < ~offers[i].position &&
               !atomic_compare_exchange_weak(entry, &held, ~offers[i].position))
            ;
    }
    return WEIR_OK;
}

/* Looks the groups up in `least`, unless that is paged and a gather has done so. */
static weir_status rename_range(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    const naming *naming = data;
    uint32_t *groups = array_entries(naming->groups);
    const uint32_t *least = naming->least->pages ? NULL : array_entries(naming->least);
    for (size_t i = first; i < end; i++)
        groups[i] = ~(least ? least[groups[i]] : groups[i]);
    return WEIR_OK;
}

static weir_status find_least(naming *naming, weir_error *error) {
    const weir_graph *graph = naming->graph;
    TRY(array_create_to_fit(graph->context, graph->header.vertices, 32, &naming->least, error));
    if (!ids_have_positions(graph))
        TRY(ids_load_positions(graph, &naming->positions, error));
    shuffle_options options = {
        sizeof(offer), {{naming->least, true}}, keep_least, naming->least->bytes, .parallel = true};
    TRY(array_shuffle_create(&options, &naming->shuffle, error));
    TRY(name_giant(naming, error));
    TRY(array_walk_parallel(&(array_use){naming->groups, false}, 1, offer_positions, naming,
                            error));
    return array_shuffle_flush(naming->shuffle, error);
}

weir_status result_name_groups(weir_result *result, weir_error *error) {
    naming naming = {result->graph, result->values.entries, .named = WEIR_NONE};
    array_complete(naming.groups);
    weir_status status = find_least(&naming, error);
    array_shuffle_free(naming.shuffle);
    array_free(naming.positions);
    if (status == WEIR_OK && naming.least->pages)
        status = array_gather(naming.groups, naming.groups, naming.least, error);
    if (status == WEIR_OK)
        status =
            array_walk_parallel(&(array_use){naming.groups, true}, 1, rename_range, &naming, error);
    array_free(naming.least);
    return status;
}
