/* From choices to clusters, as in a step of Boruvka's algorithm. Each vertex points at the
 * neighbour it chose. Tags never fall along the pointers, so they end in a pair that chose each
 * other, and with random tags they do so soon: a few doublings lead every vertex there. */
#include "hierarchy.h"

#include "fail.h"

typedef struct forest {
    level *level;
    entry_array *further; /* where the labels' labels point; in the end, the roots' numbers */
    bool moved;
    uint32_t roots;
} forest;

static weir_status point(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    const level *level = data;
    const uint64_t *choices = array_entries(level->choices);
    uint32_t *labels = array_entries(level->labels);
    for (uint32_t vertex = first; vertex < end; vertex++)
        labels[vertex] = choices[vertex] ? (uint32_t)choices[vertex] : NO_CLUSTER;
    return WEIR_OK;
}

/* Of a pair that point at each other, the first becomes the root. */
static weir_status jump(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    forest *forest = data;
    const uint32_t *further = array_entries(forest->further);
    uint32_t *labels = array_entries(forest->level->labels);
    uint32_t changes = 0;
    for (uint32_t vertex = first; vertex < end; vertex++) {
        uint32_t next = further[vertex] == vertex ? MIN(vertex, labels[vertex]) : further[vertex];
        changes |= next ^ labels[vertex];
        labels[vertex] = next;
    }
    forest->moved |= changes != 0;
    return WEIR_OK;
}

static weir_status number_roots(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    forest *forest = data;
    const uint32_t *labels = array_entries(forest->level->labels);
    uint32_t *numbers = array_entries(forest->further);
    uint32_t roots = forest->roots;
    for (uint32_t vertex = first; vertex < end; vertex++) {
        numbers[vertex] = roots;
        roots += labels[vertex] == vertex;
    }
    forest->roots = roots;
    return WEIR_OK;
}

static weir_status find(forest *forest, weir_error *error) {
    level *level = forest->level;
    entry_array *labels = level->labels;
    TRY(array_shuffle_flush(level->offers, error));
    TRY(array_walk((array_use[]){{level->choices, false}, {labels, true}}, 2, point, level, error));
    array_shuffle_free(level->offers);
    array_free(level->choices);
    level->offers = NULL;
    level->choices = NULL;

    TRY(level_create_array(level, sizeof(uint32_t), &forest->further, error));
    entry_array *further = forest->further;
    TRY(array_fill(further, UINT64_MAX, error)); /* NO_CLUSTER, which a gather leaves alone */
    do {
        forest->moved = false;
        TRY(array_gather(further, labels, labels, error));
        TRY(array_walk((array_use[]){{further, false}, {labels, true}}, 2, jump, forest, error));
    } while (forest->moved);
    TRY(array_walk((array_use[]){{labels, false}, {further, true}}, 2, number_roots, forest,
                   error));
    return array_gather(labels, labels, further, error);
}

weir_status level_find_clusters(level *level, uint32_t *clusters, weir_error *error) {
    forest forest = {.level = level};
    weir_status status = find(&forest, error);
    array_free(forest.further);
    *clusters = forest.roots;
    return status;
}
