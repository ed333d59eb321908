/* Where the cycles of every workload go, on the GPU as the user has set it. */
#include "workloads.h"

const study states_study = {
    "states",
    "the five states of every workload, and their main cause",
    "In each cycle a warp scheduler is in one of five states. These are weir's own kernels, and "
    "then the other studies' workloads without their techniques.",
    INPUT_GRAPH,
    .surveys = true,
    .workloads = {{"pagerank", .run = run_pagerank},
                  {"bfs", run_search_of_weir, .way = SEARCH_HOPS},
                  {"sssp", run_search_of_weir, .way = SEARCH_WEIGHTS}},
    .variants = {{.name = "plain"}},
    .columns = {{.field = {"occupancy", "occupancy", UNIT_SHARE}},
                {.field = {"coalescing", "coalescing", UNIT_SHARE}},
                {.field = {"share_simulated", "share on the GPU", UNIT_SHARE}},
                {.field = {"main_state", "main state", UNIT_PLAIN}}}};
