// A C++ host with a vertex program of its own, which counts each vertex's in-arcs. Its names are
// those that the header's macros would be most likely to capture.
#include <weir.h>

#include <cstdio>
#include <memory>
#include <vector>

// clang-format off
WEIR_SHARED(shared,
typedef uint64_t vertex;
static inline bool batch(weir_vertex *, vertex *) { return true; }
static inline bool active(weir_vertex *, vertex *arcs, uint64_t sum) { *arcs = sum; return false; }
static inline uint64_t i(weir_vertex *, const vertex *) { return 1; })
// clang-format on

WEIR_VERTEX_PHASE(in_degree, shared, char, vertex, uint64_t, batch, active, i)

static weir_status print_in_degrees(weir_graph *graph, weir_error *error) {
    weir_program program{};
    program.vertex_phase = &in_degree;
    program.kind = WEIR_COUNTS;
    weir_result *result = nullptr;
    WEIR_TRY(weir_run(graph, &program, &result, error));
    std::unique_ptr<weir_result, void (*)(weir_result *)> owner(result, weir_result_free);
    std::vector<weir_row> rows(weir_result_describe(result)->rows);
    WEIR_TRY(weir_result_read(result, 0, rows.size(), rows.data(), error));
    for (const weir_row &row : rows)
        std::printf("%d:%g ", static_cast<int>(row.id), row.real);
    return WEIR_OK;
}

int main() {
    const std::vector<uint64_t> sources{5, 5, 6}, targets{6, 7, 7};
    weir_context *context = nullptr;
    weir_graph *graph = nullptr;
    weir_error error{};
    bool failed = weir_context_create(nullptr, &context, &error) ||
                  weir_build(context, sources.data(), targets.data(), nullptr, sources.size(),
                             nullptr, nullptr, &graph, &error) ||
                  print_in_degrees(graph, &error);
    std::puts(failed ? error.message : weir_version());
    weir_graph_close(graph);
    weir_context_free(context);
    return failed;
}
