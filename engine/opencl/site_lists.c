/* Pushes, seeks and joins on a device. The host decodes a side of the lists when a step first needs
 * it, and it then stays on the shelf. A step is two launches of push.cl for each side. */
#include "site.h"

#include "device_sources.h"
#include "fail.h"
#include "graph_cache.h"
#include "machine.h"

#include <stdio.h>

#define PIECE_LANES 16 /* work items for a piece */

/* Seeking pays once the senders have this share of the arcs that have not yet sent. */
#define SEEK_SHARE 14

typedef struct loading {
    site *site;
    const list_index *index;
    const cl_mem *lists;
    uint64_t started, arcs; /* the vertices whose starts have been written; and the arcs */
} loading;

static weir_status write_starts(loading *loading, const walker *walker, uint32_t vertex,
                                weir_error *error) {
    uint32_t start = (uint32_t)(loading->arcs + walker->count);
    for (; loading->started <= vertex; loading->started++)
        TRY(site_write(loading->site, STAGE_IN_TURN,
                       (device_bytes){loading->lists[LIST_STARTS], loading->started * sizeof start,
                                      sizeof start},
                       &start, error));
    return WEIR_OK;
}

static weir_status write_arcs(loading *loading, walker *walker, weir_error *error) {
    uint64_t first = loading->arcs, count = walker->count;
    walker->count = 0;
    if ((loading->arcs += count) > walker->graph->header.arcs)
        return store_malformed(walker->graph, walker->section, error);
    TRY(site_write(loading->site, STAGE_EDGES,
                   (device_bytes){loading->lists[LIST_OTHERS], first * sizeof(uint32_t),
                                  count * sizeof(uint32_t)},
                   walker->targets, error));
    if (!loading->lists[LIST_WEIGHTS])
        return WEIR_OK;
    weight_type type = site_weight_type(walker->graph);
    uint8_t packed[sizeof walker->weights];
    weights_pack(type, walker->weights, sizeof(double), count, packed);
    return site_write(loading->site, STAGE_WEIGHTS,
                      (device_bytes){loading->lists[LIST_WEIGHTS], first * weight_bytes(type),
                                     count * weight_bytes(type)},
                      packed, error);
}

static weir_status load_page(walker *walker, const uint8_t *bytes, page_stop stop,
                             weir_error *error) {
    loading *loading = (struct loading *)walker->data;
    const list_entry entry = loading->index->entries[stop.page];
    for (uint32_t vertex = entry.first; vertex <= entry.last; vertex++) {
        list_reader reader;
        TRY(write_starts(loading, walker, vertex, error));
        if (!list_start(&reader, bytes, entry, vertex))
            return walker_fail_list(walker, stop.page, error);
        while (reader.next < reader.end) {
            if (!walker_decode(walker, &reader, walker->graph->header.vertices,
                               loading->lists[LIST_WEIGHTS], &walker->count))
                return walker_fail_list(walker, stop.page, error);
            TRY(walker_is_full(walker->count) ? write_arcs(loading, walker, error) : WEIR_OK);
        }
    }
    return write_arcs(loading, walker, error);
}

static weir_status load_pages(loading *loading, walker *walker, weir_error *error) {
    for (uint32_t page = 0; page < loading->index->pages; page++)
        TRY(walker_want(walker, (page_stop){.page = page}, error));
    TRY(walker_finish(walker, error));
    TRY(write_starts(loading, walker, walker->graph->header.vertices, error));
    for (unsigned stage = 0; stage < STAGERS; stage++)
        TRY(site_flush(loading->site, stage, error));
    return site_wait(loading->site, loading->site->device->copy, error);
}

static weir_status load_lists(site *site, list_side side, weir_error *error) {
    cl_mem *lists = site->shelf->lists[side];
    uint64_t before = site->shelf->bytes;
    for (size_t i = 0; i < LIST_BUFFERS; i++) {
        uint64_t bytes = lists[i] ? 0 : site->wants.list_bytes[side][i];
        TRY(bytes > 0 ? device_allocate(site->device, &site->shelf->idle.arena, CL_MEM_READ_ONLY,
                                        bytes, &lists[i], error)
                      : WEIR_OK);
        site->shelf->bytes += bytes;
    }
    if (site->shelf->bytes == before)
        return WEIR_OK;
    loading loading = {site, .lists = lists};
    TRY(graph_cache_index(site->task->cache, side, &loading.index, error));
    walker *walker = site->task->walkers;
    walker->section = lists_section(side);
    walker->visit = load_page;
    walker->data = &loading;
    walker->cache = NULL; /* so that the pages come in order */
    weir_status status = load_pages(&loading, walker, error);
    walker->cache = graph_cache_pages(site->task->cache);
    return status;
}

static weir_status build(const site *site, const flow *flow, const char *name, cl_kernel *kernel,
                         weir_error *error) {
    static const char *const types[WEIGHT_TYPES] = {"uchar", "uchar", "ushort",
                                                    "uint",  "",      "double"};
    const weir_flow *given = &flow->given;
    weight_type type = flow->weights ? site_weight_type(site->task->graph) : WEIGHTS_ONE;
    weight_type added = given->guard ? type : WEIGHTS_ONE;
    bool real_guard = site->task->job->arrays[given->guard].size == sizeof(double);
    char text[512];
    (void)snprintf(
        text, sizeof text,
        "#define WEIR_PIECE_ARCS %d\n#define WEIR_PIECE_LANES %d\n#define WEIR_WEIGHT_TYPE %u\n"
        "#define WEIR_HAS_MESSAGES %d\n#define WEIR_SENDS_INDEX %d\n#define WEIR_SKIPS_LOOPS %d\n"
        "#define WEIR_SAMPLES %d\n#define WEIR_MAY_SEEK %d\n#define WEIR_HAS_GUARD %d\n#define "
        "WEIR_RULE %u\n"
        "#define WEIR_GUARD %s\n#define WEIR_WEIGHT %s\n#define WEIR_REACH %s\n",
        QUEUED_ARCS, PIECE_LANES, type, given->messages != 0, given->sends_index,
        given->skips_loops, given->samples, flow_may_seek(flow), given->guard != 0, given->rule,
        real_guard ? "double" : "uint", types[added],
        real_guard || added == WEIGHTS_F64 ? "double" : "ulong");
    return site_flow_kernel(site, flow, text, push_source, name, kernel, error);
}

static weir_status follow_side(site *site, const flow *flow, unsigned from, list_side side,
                               bool seeks, uint64_t pieces, weir_error *error) {
    const weir_flow *given = &flow->given;
    const cl_mem *lists = site->shelf->lists[side], *buffers = site->buffers;
    cl_mem marks = flow->gives ? buffers[BUFFER_MARKS] : NULL;
    uint32_t vertices = site->task->graph->header.vertices;
    cl_kernel list = NULL, follow = NULL;
    TRY(build(site, flow, "weir_list", &list, error));
    TRY(build(site, flow, "weir_follow", &follow, error));
    TRY(load_lists(site, side, error));
    const kernel_argument arguments[] = {BUFFER_ARGUMENT(lists[LIST_STARTS]),
                                         BUFFER_ARGUMENT(lists[LIST_OTHERS]),
                                         BUFFER_ARGUMENT(lists[LIST_WEIGHTS]),
                                         BUFFER_ARGUMENT(buffers[BUFFER_SETS]),
                                         BUFFER_ARGUMENT(marks),
                                         BUFFER_ARGUMENT(buffers[BUFFER_QUEUE]),
                                         BUFFER_ARGUMENT(buffers[BUFFER_OUTCOMES]),
                                         BUFFER_ARGUMENT(*site_copy(site, given->inbox)),
                                         BUFFER_ARGUMENT(*site_copy(site, given->messages)),
                                         BUFFER_ARGUMENT(*site_copy(site, given->guard)),
                                         NUMBER_ARGUMENT(vertices),
                                         NUMBER_ARGUMENT(set_bit(from)),
                                         NUMBER_ARGUMENT(site->turn),
                                         NUMBER_ARGUMENT(seeks),
                                         {flow->kernels.size, &flow->constant}};
    size_t group = site->device->group;
    site->turn ^= 1;
    TRY(device_launch(site->device, list, arguments, LENGTH(arguments),
                      site_groups(site, vertices) * group, error));
    return device_launch(site->device, follow, arguments, LENGTH(arguments),
                         round_up(site_groups(site, pieces * PIECE_LANES) * group, PIECE_LANES),
                         error);
}

weir_status site_carry(site *site, const flow *flow, unsigned from, unsigned to,
                       weir_error *error) {
    weir_task *task = site->task;
    const store_header *header = &task->graph->header;
    double start = machine_seconds();
    uint64_t senders = from ? task->counts[from] : header->vertices;
    uint64_t known = from ? site->set_arcs[from] : header->arcs;
    uint64_t arcs = known ? known : senders * header->arcs / header->vertices;
    uint64_t *sent = &site->sent_arcs[flow - task->flows],
             unsent = header->arcs - MIN(*sent, header->arcs);
    bool seeks =
        site->seeks && flow_may_seek(flow) && arcs > unsent / SEEK_SHARE + header->vertices / 4;
    uint64_t pieces = flow->given.samples ? 0
                      : known && !seeks   ? senders + arcs / QUEUED_ARCS
                                          : header->arcs;
    *sent += arcs;
    if (!task->program && header->arcs > 0)
        task->progress = (double)*sent / (double)header->arcs;
    for (list_side side = 0; side < LIST_SIDES; side++)
        if (site_sides(flow, seeks) >> side & 1)
            TRY(follow_side(site, flow, from, side, seeks, pieces, error));
    list_side pushed = flow_sides(flow) == 1U << IN_LISTS ? IN_LISTS : OUT_LISTS;
    site->starts = site->shelf->lists[pushed][LIST_STARTS];
    TRY(site_end_step(site, flow, to, error));
    task->arena.context->pull_rounds += seeks;
    context_count_device(task->arena.context, site->device->number,
                         &(weir_device_stats){.seconds = machine_seconds() - start});
    return WEIR_OK;
}
