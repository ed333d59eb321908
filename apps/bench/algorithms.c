/* The benchmark's algorithms: the library's, and after BFS the same with parents. */
#include "algorithms.h"

#include "bench.h"

#include <math.h>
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

traits traits_of(algorithm algorithm) {
    const traits known[] = {{"pagerank", .usual = true, .counts_loops = true},
                            {"bfs", .usual = true},
                            {"sssp", .usual = true},
                            {"wcc", .usual = true},
                            {"degree", .counts_loops = true},
                            {"cdlp", .counts_loops = true, .follows_ids = true},
                            {"leiden", .counts_loops = true, .modularity = true},
                            {"harmonic", .error = 1.16 / sqrt(WEIR_DEFAULT_REGISTERS)}};
    for (size_t i = 0; i < LENGTH(known); i++)
        if (strcmp(known[i].name, algorithm_at(algorithm).name) == 0)
            return known[i];
    return (traits){0};
}

const weir_parameter *parameter_of(algorithm algorithm, const char *name) {
    const weir_parameter *parameters = algorithm_at(algorithm).own->parameters;
    for (size_t i = 0; i < WEIR_MAX_PARAMETERS && parameters[i].name; i++)
        if (strcmp(parameters[i].name, name) == 0)
            return &parameters[i];
    return NULL;
}

const char *bench_algorithm_name(size_t number) {
    return algorithm_at(number).name;
}
