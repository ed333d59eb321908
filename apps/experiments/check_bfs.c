/* Checks a breadth-first tree as the Graph500 benchmark does, sharing nothing with the engine but
 * the generator:
 *
 *     weir generate kronecker --scale 20 --degree 16 --seed 1 -o g.weir
 *     weir bfs g.weir --source 5 --parents | check-bfs kronecker 20 16 1
 *
 * It holds 9 bytes for each id, and makes the undirected edges afresh instead of storing them. */
#include "weir.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define THREADS 2
#define EDGES_AT_ONCE 1024
#define AHEAD 16

enum { UNLISTED, UNREACHED, ROOT }; /* levels; each hop adds one to the last */

typedef struct vertex {
    uint32_t level, parent;
} vertex;

typedef struct tree {
    weir_generator generator;
    uint64_t ids, edges, reached, root;
    vertex *vertices;
    atomic_bool *confirmed; /* whether an edge joins the vertex to its parent */
    _Atomic uint64_t next_edge;
} tree;

__attribute__((format(printf, 1, 2))) static _Noreturn void reject(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr); /* for good: the first fault is the only one told */
    (void)fputs("check-bfs: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
    _Exit(1);
}

/* Takes a number below 10^18 and the byte after it. */
static bool take_number(const char **text, char after, uint64_t *number) {
    const char *start = *text;
    for (*number = 0; **text >= '0' && **text <= '9' && *text < start + 18; ++*text)
        *number = 10 * *number + (uint64_t)(**text - '0');
    return *text > start && *(*text)++ == after;
}

static void read_rows(tree *tree) {
    char line[128];
    for (uint64_t number = 1; fgets_unlocked(line, sizeof line, stdin); number++) {
        const char *text = line;
        uint64_t id = 0, hops = 0, parent = 0;
        bool sound = take_number(&text, '\t', &id) && id < tree->ids;
        bool reached = sound && strcmp(text, "inf\t-\n") != 0;
        if (reached)
            sound = take_number(&text, '\t', &hops) && hops <= UINT32_MAX - ROOT &&
                    take_number(&text, '\n', &parent) && parent < tree->ids;
        if (!sound)
            reject("line %" PRIu64 " is not an id of this graph, its hops and its parent", number);
        if (tree->vertices[id].level != UNLISTED)
            reject("vertex %" PRIu64 " is listed twice", id);
        tree->vertices[id] =
            (vertex){reached ? (uint32_t)hops + ROOT : UNREACHED, (uint32_t)parent};
        tree->reached += reached;
    }
}

/* Levels that fall by one towards a single root leave no room for a cycle. */
static void check_levels(tree *tree) {
    uint64_t roots = 0;
    for (uint64_t id = 0; id < tree->ids; id++) {
        vertex at = tree->vertices[id];
        if (at.level == ROOT && at.parent == id) {
            roots++;
            tree->root = id;
            tree->confirmed[id] = true;
        } else if (at.level == ROOT ||
                   (at.level > ROOT && tree->vertices[at.parent].level != at.level - 1)) {
            reject("vertex %" PRIu64 " is not one level below its parent", id);
        }
    }
    if (roots != 1)
        reject("the tree has %" PRIu64 " roots", roots);
}

static void check_edge(const tree *tree, uint64_t source, uint64_t target) {
    vertex from = tree->vertices[source], to = tree->vertices[target];
    const char *fault = from.level == UNLISTED || to.level == UNLISTED
                            ? "has an end that is missing"
                        : (from.level == UNREACHED) != (to.level == UNREACHED) ? "leaves the tree"
                        : from.level - to.level + 1 > 2 ? "spans more than one level"
                                                        : NULL;
    if (fault)
        reject("the edge from %" PRIu64 " to %" PRIu64 " %s", source, target, fault);
    if (from.parent == target)
        atomic_store_explicit(&tree->confirmed[source], true, memory_order_relaxed);
    if (to.parent == source)
        atomic_store_explicit(&tree->confirmed[target], true, memory_order_relaxed);
}

static void *check_edges(void *data) {
    tree *tree = data;
    uint64_t sources[EDGES_AT_ONCE + AHEAD] = {0}, targets[EDGES_AT_ONCE + AHEAD] = {0};
    for (uint64_t first;
         (first = atomic_fetch_add(&tree->next_edge, EDGES_AT_ONCE)) < tree->edges;) {
        size_t count = tree->edges - first < EDGES_AT_ONCE ? tree->edges - first : EDGES_AT_ONCE;
        weir_generate(&tree->generator, first, count, sources, targets, NULL);
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch(&tree->vertices[sources[i + AHEAD]]);
            __builtin_prefetch(&tree->vertices[targets[i + AHEAD]]);
            check_edge(tree, sources[i], targets[i]);
        }
    }
    return NULL;
}

static bool read_arguments(char **arguments, weir_generator *generator) {
    static const char *const shapes[] = {
        [WEIR_KRONECKER] = "kronecker", [WEIR_UNIFORM] = "uniform", [WEIR_GRID] = "grid"};
    uint64_t numbers[3] = {0};
    for (size_t i = 0; i < 3; i++) {
        char *end = NULL;
        numbers[i] = strtoull(arguments[i + 1], &end, 10);
        if (*end || end == arguments[i + 1])
            return false;
    }
    *generator =
        (weir_generator){0, (uint32_t)numbers[0], (uint32_t)numbers[1], .seed = numbers[2]};
    for (; generator->shape <= WEIR_GRID; generator->shape++)
        if (strcmp(arguments[0], shapes[generator->shape]) == 0)
            return numbers[0] <= WEIR_MAX_SCALE && numbers[1] <= UINT32_MAX;
    return false;
}

static void *allocate(uint64_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        reject("cannot get %" PRIu64 " bytes of memory", bytes);
    (void)madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

int main(int count, char **arguments) {
    tree tree = {0};
    if (count != 5 || !read_arguments(arguments + 1, &tree.generator)) {
        (void)fputs("usage: weir bfs GRAPH --source ID --parents | "
                    "check-bfs kronecker|uniform|grid SCALE DEGREE SEED\n",
                    stderr);
        return 2;
    }
    tree.ids = UINT64_C(1) << tree.generator.scale;
    tree.edges = weir_generator_edges(&tree.generator);
    tree.vertices = allocate(tree.ids * sizeof *tree.vertices);
    tree.confirmed = allocate(tree.ids * sizeof *tree.confirmed);
    read_rows(&tree);
    check_levels(&tree);

    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, check_edges, &tree) != 0)
            reject("cannot start a thread");
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (uint64_t id = 0; id < tree.ids; id++)
        if (tree.vertices[id].level >= ROOT && !tree.confirmed[id])
            reject("no edge joins vertex %" PRIu64 " to its parent", id);
    return printf("ok: a breadth-first tree of %" PRIu64 " vertices from %" PRIu64
                  ", checked against %" PRIu64 " edges\n",
                  tree.reached, tree.root, tree.edges) < 0;
}
