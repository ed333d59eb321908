/* Recursive bisection. A part is cut midway between two vertices that lie far apart. The half that
 * is more closely tied to what comes before goes first, so the order runs on like a space-filling
 * curve. */
#include "bisect.h"

#include "fail.h"
#include "sort.h"

#define UNREACHED UINT16_MAX

weir_status bisect_start(bisector *bisector, uint32_t vertices, uint32_t *places,
                         weir_error *error) {
    bisector->places = places;
    const uint64_t count = vertices;
    const arena_part parts[] = {{&bisector->ties, count * sizeof(ties)},
                                {&bisector->vertices, count * 2},
                                {&bisector->halves, count},
                                {&bisector->queue, count * 2},
                                {&bisector->hops[0], count * 2},
                                {&bisector->hops[1], count * 2},
                                {&bisector->hops[2], count * 2},
                                {&bisector->keys[0], count * 8},
                                {&bisector->keys[1], count * 8}};
    arena_take_parts(&bisector->arena, parts, LENGTH(parts));
    return arena_check(&bisector->arena, error);
}

/* Where a neighbour is, or would be. */
static unsigned find(const ties *ties, uint32_t neighbour) {
    unsigned at = 0;
    while (at < ties->count && ties->each[at].neighbour < neighbour)
        at++;
    return at;
}

/* A vertex with too many neighbours keeps the lowest. */
void bisect_add(bisector *bisector, uint32_t source, uint32_t target) {
    ties *ties = &bisector->ties[source];
    unsigned at = find(ties, target);
    if (at == MOST_TIES)
        return;
    tie *found = &ties->each[at];
    if (at == ties->count || found->neighbour != target) {
        ties->count = (uint8_t)MIN(ties->count + 1, MOST_TIES);
        memmove(found + 1, found, (ties->count - 1 - at) * sizeof *found);
        *found = (tie){(uint16_t)target, 0};
    }
    found->edges = (uint8_t)MIN(found->edges + 1, UINT8_MAX);
}

/* Drops the ties that the neighbour had no room to return. */
static void make_mutual(bisector *bisector, uint32_t vertex) {
    ties *own = &bisector->ties[vertex];
    uint8_t kept = 0;
    for (unsigned i = 0; i < own->count; i++) {
        const ties *other = &bisector->ties[own->each[i].neighbour];
        unsigned at = find(other, vertex);
        if (at < other->count && other->each[at].neighbour == vertex)
            own->each[kept++] = own->each[i];
    }
    own->count = kept;
}

/* Searches breadth first among some places, and returns how many vertices it put in the queue. */
static uint32_t search(bisector *bisector, uint32_t first, uint32_t count, uint16_t source,
                       uint16_t *hops) {
    uint16_t *queue = bisector->queue;
    uint32_t reached = 1;
    hops[queue[0] = source] = 0;
    for (uint32_t next = 0; next < reached; next++) {
        const ties *ties = &bisector->ties[queue[next]];
        for (unsigned i = 0; i < ties->count; i++) {
            uint16_t other = ties->each[i].neighbour;
            if (bisector->places[other] - first < count && hops[other] == UNREACHED)
                hops[queue[reached++] = other] = (uint16_t)(hops[queue[next]] + 1);
        }
    }
    return reached;
}

/* Lines the vertices up by component, and in each by how much nearer they are to one end. */
static void halve(bisector *bisector, uint32_t first, uint32_t count) {
    const uint16_t *vertices = bisector->vertices + first;
    const uint16_t *queue = bisector->queue;
    uint16_t **hops = bisector->hops;
    uint64_t **keys = bisector->keys;
    for (uint32_t i = 0; i < count; i++)
        hops[0][vertices[i]] = hops[1][vertices[i]] = hops[2][vertices[i]] = UNREACHED;
    for (uint64_t i = 0, listed = 0; i < count; i++) {
        if (hops[0][vertices[i]] != UNREACHED)
            continue;
        uint32_t size = search(bisector, first, count, vertices[i], hops[0]);
        search(bisector, first, count, queue[size - 1], hops[1]);
        search(bisector, first, count, queue[size - 1], hops[2]);
        for (uint32_t j = 0; j < size; j++) {
            uint64_t lean = (uint64_t)BISECT_VERTICES + hops[1][queue[j]] - hops[2][queue[j]];
            keys[0][listed++] =
                i << 48 | lean << 32 | j << 16 | (bisector->places[queue[j]] - first);
        }
    }
    (void)sort_records(NULL, &keys[0], &keys[1], count, 1, NULL);
    for (uint32_t i = 0; i < count; i++)
        bisector->halves[(uint16_t)keys[0][i]] = i >= count / 2;
}

/* Moves one half before the other, and returns its size. */
static uint32_t separate(bisector *bisector, uint32_t first, uint32_t count) {
    uint16_t *moved = memcpy(bisector->queue, bisector->vertices + first, count * sizeof *moved);
    int32_t pulls[2] = {0}; /* edges to earlier places, less those to later ones */
    uint32_t sizes[2] = {0};
    for (uint32_t i = 0; i < count; i++) {
        const ties *ties = &bisector->ties[moved[i]];
        for (const tie *tie = ties->each; tie < ties->each + ties->count; tie++) {
            uint32_t place = bisector->places[tie->neighbour];
            pulls[bisector->halves[i]] += tie->edges * ((place < first) - (place >= first + count));
        }
        sizes[bisector->halves[i]]++;
    }
    bool leader = pulls[1] > pulls[0];
    uint32_t next[2] = {first, first};
    next[!leader] += sizes[leader];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = next[bisector->halves[i]]++;
        bisector->vertices[place] = moved[i];
        bisector->places[moved[i]] = place;
    }
    return sizes[leader];
}

// NOLINTNEXTLINE(misc-no-recursion): halving is shallow
static weir_status bisect(bisector *bisector, bool by_metis, uint32_t first, uint32_t count,
                          weir_error *error) {
    if (count < 2)
        return WEIR_OK;
    TRY(weir_check_cancelled(bisector->arena.context, error));
    uint32_t ones = 0;
    if (by_metis && count > 2)
        TRY(metis_halve(bisector, first, count, &ones, error));
    if (ones == 0 || ones == count)
        halve(bisector, first, count);
    uint32_t leading = separate(bisector, first, count);
    TRY(bisect(bisector, by_metis, first, leading, error));
    return bisect(bisector, by_metis, first + leading, count - leading, error);
}

weir_status bisect_order(bisector *bisector, uint32_t vertices, bool by_metis, weir_error *error) {
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        bisector->places[vertex] = bisector->vertices[vertex] = (uint16_t)vertex;
        make_mutual(bisector, vertex);
    }
    return bisect(bisector, by_metis, 0, vertices, error);
}
