/* One scan joins the ends of each edge within a community, and counts the ends at each vertex. */
#include "communities.h"

typedef struct member {
    uint32_t leader; /* plus 1, or 0 for itself */
    uint64_t ends;
} member;

typedef struct jury {
    const census *census;
    const uint64_t *labels;
    member *members; /* by number */
    uint64_t inside; /* edges */
} jury;

static uint32_t root_of(member *members, uint32_t number) {
    for (uint32_t next; (next = members[number].leader); number = members[number].leader - 1)
        if (members[next - 1].leader)
            members[number].leader = members[next - 1].leader;
    return number;
}

/* A root has the ends of all its piece. */
static void weigh_arcs(void *data, const weir_arcs *arcs) {
    jury *jury = data;
    member *members = jury->members;
    bool directed = weir_graph_describe(jury->census->graph)->directed;
    for (size_t i = 0; i < arcs->count; i++) {
        if (!directed && arcs->targets[i] > arcs->sources[i])
            continue;
        uint32_t one = root_of(members, jury->census->numbers[arcs->sources[i]]);
        uint32_t other = root_of(members, jury->census->numbers[arcs->targets[i]]);
        members[one].ends++;
        members[other].ends++;
        jury->inside += jury->labels[one] == jury->labels[other];
        if (jury->labels[one] == jury->labels[other] && one != other) {
            members[one].leader = other + 1;
            members[other].ends += members[one].ends;
        }
    }
}

weir_status communities_judge(const census *census, const uint64_t *labels, double *modularity,
                              uint64_t *pieces, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(census->graph);
    weir_context *context = weir_graph_context(census->graph);
    jury jury = {census, .labels = labels};
    TRY(weir_allocate(context, census->spans[ORDER_FILE] * sizeof(member), (void **)&jury.members,
                      error));
    weir_status status =
        census_scan(census, (weir_scan_options){.in_order = true}, weigh_arcs, &jury, error);
    *modularity = (double)jury.inside / (double)info->edges;
    *pieces = 0;
    for (uint32_t index = 0; index < info->vertices; index++) {
        const member *member = &jury.members[census->numbers[index]];
        double share = member->leader ? 0 : (double)member->ends / (2 * (double)info->edges);
        *modularity -= share * share;
        *pieces += !member->leader;
    }
    weir_free(context, jury.members);
    return status;
}
