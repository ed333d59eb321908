/* A task's arrays and sets on a device, and the steps that go through its vertices. There a vertex
 * has one byte for all the sets. A step ends by reading a few numbers from each group. */
#include "site.h"

#include "device_sources.h"
#include "fail.h"

#include <math.h>
#include <stdio.h>

#define UNIT_ARCS 16384 /* that a compute unit follows in the time that starting a round takes */
#define ITEM_VERTICES 4 /* at least, since each group has an outcome to read */

_Static_assert(WEIR_MAX_SETS <= 8, "a vertex's byte has a bit for each set");

static uint32_t vertices_of(const site *site) {
    return site->task->graph->header.vertices;
}

static device_bytes all_sets(const site *site) {
    return (device_bytes){site->buffers[BUFFER_SETS], 0, vertices_of(site)};
}

static device_bytes all_entries(site *site, unsigned slot) {
    return (device_bytes){
        *site_copy(site, slot), 0,
        array_entry_bytes(vertices_of(site), site->task->arrays[slot]->entry_bits)};
}

static weir_status send_sets(site *site, weir_error *error) {
    weir_task *task = site->task;
    TRY(device_fill(site->device, all_sets(site), &(uint8_t){0}, 1, error));
    for (unsigned set = 1; set <= task->job->sets; set++)
        task->counts[set] = site->set_arcs[set] = 0;
    for (uint32_t span = 0; span < task->sets->span_count; span++) {
        uint8_t bytes[SPAN_VERTICES];
        uint32_t first = span * SPAN_VERTICES, members = 0;
        uint32_t size = MIN(vertices_of(site) - first, SPAN_VERTICES);
        for (unsigned set = 1; set <= task->job->sets; set++) {
            uint32_t count = vertex_set_list(&task->sets[set], first, first + size, task->members);
            if (members == 0 && count > 0)
                memset(bytes, 0, sizeof bytes);
            for (uint32_t i = 0; i < count; i++)
                bytes[task->members[i] - first] |= (uint8_t)set_bit(set);
            task->counts[set] += count;
            members += count;
        }
        device_bytes part = {site->buffers[BUFFER_SETS], first, size};
        TRY(members > 0 ? site_write(site, STAGE_IN_TURN, part, bytes, error) : WEIR_OK);
    }
    return site_flush(site, STAGE_IN_TURN, error);
}

static void adopt_span(const weir_task *task, uint32_t first, const uint8_t *bytes,
                       uint64_t count) {
    for (unsigned set = 1; set <= task->job->sets; set++) {
        uint32_t members = 0;
        for (uint32_t i = 0; i < count; i++) {
            task->members[members] = first + i;
            members += (bytes[i] & set_bit(set)) != 0;
        }
        vertex_set_empty_span(&task->sets[set], first / SPAN_VERTICES);
        vertex_set_add_rising(&task->sets[set], task->members, members);
    }
}

static weir_status fetch_sets(site *site, weir_error *error) {
    for (device_bytes left = all_sets(site); left.count > 0;) {
        const uint8_t *bytes = NULL;
        uint64_t first = left.offset, count = 0;
        TRY(site_read_some(site, &left, SPAN_VERTICES, &bytes, &count, error));
        for (uint64_t done = 0; done < count; done += SPAN_VERTICES)
            adopt_span(site->task, (uint32_t)(first + done), bytes + done,
                       MIN(count - done, SPAN_VERTICES));
    }
    return WEIR_OK;
}

/* Of an array that has blanks, only the chunks that were touched cross the link. */
weir_status site_send(site *site, unsigned slot, weir_error *error) {
    if (slot > SLOT_STAGED)
        return send_sets(site, error);
    const entry_array *array = site->task->arrays[slot];
    device_bytes all = all_entries(site, slot);
    if (!array->has_blanks)
        return site_put(site, all, array->bytes, sizeof array->blank, error);
    TRY(site_blank(site, slot, WEIR_ALL, error));
    for (uint64_t size = array->entry_bits / 8 * ARRAY_CHUNK, at = 0; at < all.count; at += size)
        if (array->filled[at / size])
            TRY(site_write(site, STAGE_IN_TURN,
                           (device_bytes){all.buffer, at, MIN(size, all.count - at)},
                           array->bytes + at, error));
    return site_flush(site, STAGE_IN_TURN, error);
}

weir_status site_fetch(site *site, unsigned slot, weir_error *error) {
    if (slot > SLOT_STAGED)
        return fetch_sets(site, error);
    TRY(task_fill(site->task, SLOT_BIT(slot), error));
    return site_read(site, all_entries(site, slot), site->task->arrays[slot]->bytes, error);
}

weir_status site_get(site *site, unsigned array, uint32_t index, void *entry, weir_error *error) {
    size_t size = site->task->job->arrays[array].size;
    return site_read(site, (device_bytes){*site_copy(site, array), index * size, size}, entry,
                     error);
}

/* The value that a key of weir_key in prelude.cl stands for. */
static double value_of(weir_type type, uint64_t key) {
    uint64_t sign = UINT64_C(1) << (type == WEIR_F32 ? 31 : 63);
    any_message value = {.u64 = key ^ (key & sign ? sign : sign | (sign - 1))};
    return type == WEIR_F64 ? value.f64 : type == WEIR_F32 ? value.f32 : (double)key;
}

typedef struct totals {
    uint64_t keys[KEYS], counts[COUNTS];
    double sums[WEIR_SUMS];
} totals;

static void add_outcome(totals *total, const site_outcome *outcome) {
    for (size_t i = 0; i < KEYS; i++)
        total->keys[i] = MIN(total->keys[i], (uint64_t)outcome->highs[i] << 32 | outcome->lows[i]);
    for (size_t i = 0; i < COUNTS; i++)
        total->counts[i] += outcome->counts[i];
    for (size_t i = 0; i < WEIR_SUMS; i++)
        total->sums[i] += outcome->sums[i];
}

static weir_status read_outcomes(site *site, uint32_t groups, totals *total, weir_error *error) {
    device_bytes left = {site->buffers[BUFFER_OUTCOMES], 0,
                         (1 + (uint64_t)groups) * sizeof(site_outcome)};
    *total = (totals){.keys = {UINT64_MAX, UINT64_MAX, UINT64_MAX}};
    while (left.count > 0) {
        const uint8_t *bytes = NULL;
        uint64_t count = 0, at = left.offset == 0 ? sizeof(site_outcome) : 0;
        TRY(site_read_some(site, &left, sizeof(site_outcome), &bytes, &count, error));
        if (at > 0 && site->bytes[BUFFER_MARKS]) {
            uint32_t followed = ((const uint32_t *)bytes)[2];
            context_count_device(site->arena.context, site->device->number,
                                 &(weir_device_stats){.arcs = followed - site->followed});
            site->followed = followed;
        }
        for (; at < count; at += sizeof(site_outcome))
            add_outcome(total, (const site_outcome *)(bytes + at));
    }
    return WEIR_OK;
}

static uint32_t vertex_groups(const site *site) {
    return site_groups(site, vertices_of(site) / ITEM_VERTICES);
}

/* Starts a kernel of sets.cl. */
static weir_status launch(const site *site, const char *name, const kernel_argument *arguments,
                          size_t count, weir_error *error) {
    cl_kernel kernel = NULL;
    TRY(site_kernel(site, "", "", sets_source, name, &kernel, error));
    return device_launch(site->device, kernel, arguments, count,
                         vertex_groups(site) * site->device->group, error);
}

/* A device without doubles, or without the least floats, might give other results than the host. A
 * work item has one copy of each entry, so the arrays must all differ. */
bool site_can_run(const site *site, const weir_vertex_work *work) {
    const char *source = work->kernel ? work->kernel->source : "";
    const weir_device_info *info = &site->device->info;
    uint64_t bytes = site->task->job->state_size;
    unsigned slots = 0, again = 0;
    for (const unsigned *array = work->arrays; array < work->arrays + WEIR_STEP_ARRAYS; array++) {
        bytes += site->task->job->arrays[*array].size;
        again |= slots & SLOT_BIT(*array);
        slots |= SLOT_BIT(*array);
    }
    return source && bytes <= MOST_PRIVATE && again <= 1 && info->doubles &&
           (info->denormals || !strstr(source, "float")) &&
           (site->arena.context->options.device != WEIR_DEVICE_AUTO ||
            device_rounds_as_host(site->device, source));
}

static weir_status build_vertex_step(const site *site, const weir_vertex_work *work, bool sums,
                                     cl_kernel *kernel, weir_error *error) {
    char text[2048];
    int length = snprintf(
        text, sizeof text,
        "#define WEIR_FUNCTION(visit) %.1024s%s\n#define WEIR_HAS_SUMS %d\n#define WEIR_SPAN %d\n"
        "#define WEIR_ANY_ORDER %d\n#define WEIR_STATE_SIZE %u\n#define WEIR_ARRAYS(DO)",
        work->kernel ? work->kernel->function : "true", work->kernel ? "(visit)" : "", sums,
        SPAN_VERTICES, work->any_order, (unsigned)site->bytes[BUFFER_STATE]);
    for (unsigned i = 0; i < WEIR_STEP_ARRAYS; i++) {
        size_t size = work->arrays[i] ? site->task->job->arrays[work->arrays[i]].size : 8;
        length +=
            snprintf(text + length, sizeof text - (size_t)length, " DO(%u, %zu, %zu, %d, %d)%s", i,
                     size, MIN(size & -size, 8), work->arrays[i] != 0,
                     work->arrays[i] && i >= work->read_only, i + 1 < WEIR_STEP_ARRAYS ? "" : "\n");
    }
    return site_kernel(site, text, work->kernel ? work->kernel->source : "", vertex_step_source,
                       "weir_vertex_step", kernel, error);
}

weir_status site_vertex_step(site *site, const weir_vertex_work *work, weir_tally *tally,
                             weir_error *error) {
    weir_task *task = site->task;
    /* Shared code stands alone, so it can add to the sums only by naming them. */
    bool sums = work->kernel && strstr(work->kernel->source, "sums");
    uint32_t groups = sums && !work->any_order ? task->sets->span_count : vertex_groups(site);
    cl_kernel kernel = NULL;
    TRY(build_vertex_step(site, work, sums, &kernel, error));
    TRY(site_write(site, STAGE_IN_TURN,
                   (device_bytes){site->buffers[BUFFER_STATE], 0, task->job->state_size},
                   task->state, error));
    TRY(site_flush(site, STAGE_IN_TURN, error));
    kernel_argument arguments[7 + WEIR_STEP_ARRAYS] = {
        BUFFER_ARGUMENT(site->buffers[BUFFER_SETS]),
        BUFFER_ARGUMENT(site->buffers[BUFFER_OUTCOMES]),
        BUFFER_ARGUMENT(site->buffers[BUFFER_STATE]),
        NUMBER_ARGUMENT(vertices_of(site)),
        NUMBER_ARGUMENT(set_bit(work->from)),
        NUMBER_ARGUMENT(set_bit(work->to)),
        NUMBER_ARGUMENT(work->adds ? 0 : set_bit(work->to))};
    for (size_t i = 0; i < WEIR_STEP_ARRAYS; i++)
        arguments[7 + i] = (kernel_argument)BUFFER_ARGUMENT(*site_copy(site, work->arrays[i]));
    TRY(device_launch(site->device, kernel, arguments, LENGTH(arguments),
                      groups * site->device->group, error));
    totals total;
    TRY(read_outcomes(site, groups, &total, error));
    *tally = (weir_tally){total.counts[COUNT_GIVEN],
                          .least = total.keys[KEY_LEAST] == UINT64_MAX
                                       ? INFINITY
                                       : value_of(WEIR_F64, total.keys[KEY_LEAST])};
    memcpy(tally->sums, total.sums, sizeof total.sums);
    task->counts[work->to] = total.counts[COUNT_MEMBERS];
    site->set_arcs[work->to] = 0;
    context_count_device(site->arena.context, site->device->number,
                         &(weir_device_stats){.vertex_phases = 1});
    return WEIR_OK;
}

weir_status site_blank(site *site, unsigned array, unsigned set, weir_error *error) {
    const entry_array *entries = site->task->arrays[array];
    if (set == WEIR_ALL)
        return device_fill(site->device, all_entries(site, array), &entries->blank,
                           sizeof entries->blank, error);
    const kernel_argument arguments[] = {BUFFER_ARGUMENT(site->buffers[BUFFER_SETS]),
                                         BUFFER_ARGUMENT(*site_copy(site, array)),
                                         NUMBER_ARGUMENT(vertices_of(site)),
                                         NUMBER_ARGUMENT(set_bit(set)),
                                         NUMBER_ARGUMENT((uint32_t)(entries->entry_bits / 8)),
                                         {sizeof entries->blank, &entries->blank}};
    return launch(site, "weir_blank", arguments, LENGTH(arguments), error);
}

/* The keys of the priorities that lie past the current bucket: perhaps none. */
static void find_held(const weir_buckets *buckets, uint64_t held[2]) {
    static const uint64_t ends[][2] = {{0, UINT32_MAX},
                                       {0, UINT64_MAX},
                                       {0x007fffff, 0xff800000},
                                       {0x000fffffffffffff, 0xfff0000000000000}};
    memcpy(held, ends[buckets->type], sizeof *ends);
    for (uint64_t last = held[1]; held[0] < last;) {
        uint64_t middle = held[0] + (last - held[0]) / 2;
        if (value_of(buckets->type, middle) > buckets->own.end)
            last = middle;
        else
            held[0] = middle + 1;
    }
    held[1] -= !(value_of(buckets->type, held[0]) > buckets->own.end);
}

/* With no buckets to speak of, it takes the vertices that are marked. */
static weir_status sort_out(site *site, const weir_buckets *buckets, unsigned to, totals *total,
                            weir_error *error) {
    weir_task *task = site->task;
    uint32_t from = buckets->waiting ? set_bit(to) | set_bit(buckets->waiting) : 0;
    cl_mem marks = from ? NULL : site->buffers[BUFFER_MARKS];
    uint64_t held[2];
    find_held(buckets, held);
    const kernel_argument arguments[] = {BUFFER_ARGUMENT(site->buffers[BUFFER_SETS]),
                                         BUFFER_ARGUMENT(marks),
                                         BUFFER_ARGUMENT(site->starts),
                                         BUFFER_ARGUMENT(*site_copy(site, buckets->priorities)),
                                         BUFFER_ARGUMENT(site->buffers[BUFFER_OUTCOMES]),
                                         NUMBER_ARGUMENT(vertices_of(site)),
                                         NUMBER_ARGUMENT(from),
                                         NUMBER_ARGUMENT(set_bit(to)),
                                         NUMBER_ARGUMENT(set_bit(buckets->waiting)),
                                         NUMBER_ARGUMENT(set_bit(buckets->sent)),
                                         NUMBER_ARGUMENT(buckets->type),
                                         {sizeof *held, held},
                                         {sizeof *held, held + 1}};
    TRY(launch(site, "weir_sort_out", arguments, LENGTH(arguments), error));
    TRY(read_outcomes(site, vertex_groups(site), total, error));
    task->counts[buckets->waiting] = total->counts[COUNT_MEMBERS];
    task->counts[to] = total->counts[COUNT_GIVEN];
    site->set_arcs[buckets->waiting] = site->set_arcs[buckets->sent] = 0;
    site->set_arcs[to] = total->counts[COUNT_ARCS];
    return WEIR_OK;
}

weir_status site_sort_out(site *site, const weir_buckets *buckets, unsigned set,
                          span_outcome *total, weir_error *error) {
    totals found;
    TRY(sort_out(site, buckets, set, &found, error));
    uint64_t given = found.counts[COUNT_GIVEN], held = found.counts[COUNT_HELD];
    double arcs = site->starts
                      ? (double)found.counts[COUNT_ARCS]
                      : (double)given * (double)site->task->graph->header.arcs / vertices_of(site);
    *total =
        (span_outcome){{given,
                        {[SUM_HELD] = (double)held,
                         [SUM_RESENT] = (double)found.counts[COUNT_RESENT],
                         [SUM_LOAD] = arcs / UNIT_ARCS / MAX(site->device->info.compute_units, 1)},
                        given + held ? value_of(buckets->type, found.keys[KEY_LEAST]) : INFINITY},
                       given ? value_of(buckets->type, ~found.keys[KEY_NOT_MOST]) : -INFINITY,
                       held ? value_of(buckets->type, found.keys[KEY_LEAST_HELD]) : INFINITY};
    return WEIR_OK;
}

weir_status site_end_step(site *site, const flow *flow, unsigned to, weir_error *error) {
    totals total;
    const kernel_argument arguments[] = {BUFFER_ARGUMENT(*site_copy(site, flow->given.inbox)),
                                         NUMBER_ARGUMENT(vertices_of(site))};
    if (flow->given.reduce == WEIR_JOIN)
        TRY(launch(site, "weir_flatten", arguments, LENGTH(arguments), error));
    return flow->gives ? sort_out(site, &(weir_buckets){0}, to, &total, error)
                       : read_outcomes(site, 0, &total, error);
}
