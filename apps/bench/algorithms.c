/* The benchmark's algorithms: the library's, and after BFS the same with parents. */
#include "algorithms.h"

#include "bench.h"

#include <string.h>

algorithm_row algorithm_at(algorithm place) {
    const weir_algorithm *own = NULL;
    for (size_t number = 0; (own = weir_algorithm_at(number)); number++) {
        if (place-- == 0)
            return (algorithm_row){own->name, own->title, own, false};
        if (own->kind == WEIR_HOPS && place-- == 0)
            return (algorithm_row){"parents", "BFS with parents", own, true};
    }
    return (algorithm_row){0};
}

algorithm algorithm_find(const char *name) {
    algorithm place = 0;
    while (algorithm_at(place).name && strcmp(algorithm_at(place).name, name) != 0)
        place++;
    return place;
}

bool is_usual(algorithm algorithm) {
    static const char *const usual[] = {"pagerank", "bfs", "sssp", "wcc"};
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++)
        if (algorithm_find(usual[i]) == algorithm)
            return true;
    return false;
}

const char *bench_algorithm_name(size_t number) {
    return algorithm_at(number).name;
}
