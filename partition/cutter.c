/* Cutting shards. A worker sorts a bin, merges its repeated arcs and encodes them, then waits
 * for its turn to append them, so the store does not depend on timing. A row with more arcs than
 * a shard holds is sorted on disk, and comes back a shard at a time. */
#include "job.h"

#include "context.h"
#include "fail.h"
#include "merger.h"
#include "out_list.h"
#include "sort.h"
#include "tile.h"

#include <math.h>

_Static_assert(LIST_PAGE_BYTES == PAGE_PAYLOAD, "a page of out-lists is a page of the store");

/* Of the arcs in a bin. The store keeps those of the out-lists. */
typedef struct tally {
    uint64_t arcs, loops, repeats, cut_arcs;
    uint64_t positive_weights, weight_logarithms;
    weir_arc lightest; /* by indexes */
    double heaviest;
    bool integer_weights, finite_weights;
} tally;

typedef struct cutter {
    job *job;
    const bin_group *group;
    team *team;
    uint64_t ticket;
    bin *bin;
    merger *merger;
    tally tally;

    uint64_t *records;
    uint64_t *spare;  /* for sorting, and then the tiles */
    uint64_t *pieces; /* and then the pages of lists */
    tile_entry *tile_entries;
    list_entry *list_entries;
    uint32_t *degrees, *first_neighbours;
    double *out_weights;
} cutter;

/* Takes a cutter's buffers from `arena`, or with none only counts their bytes. */
static uint64_t equip(cutter *cutter, const job *job, arena *arena) {
    uint64_t arcs = job->shard_arcs;
    uint64_t rows = MIN(job->vertices, SHARD_ROWS);
    size_t weight_bytes = job->width == 2 ? sizeof(double) : 0;
    uint32_t ranges = range_count(job->vertices, job->writer->header.range_shift);
    uint64_t pages = list_bound(arcs, rows, job->weight_bytes);
    /* The records and the spare change places. */
    uint64_t record_bytes =
        MAX(8 * arcs * job->width + BIN_SLACK, tile_bound(arcs, ranges, job->weight_bytes));
    const arena_part parts[] = {{&cutter->records, record_bytes},
                                {&cutter->spare, record_bytes},
                                {&cutter->pieces, MAX(8 * arcs, pages * LIST_PAGE_BYTES)},
                                {&cutter->tile_entries, ranges * sizeof(tile_entry)},
                                {&cutter->list_entries, pages * sizeof(list_entry)},
                                {&cutter->degrees, rows * sizeof(uint32_t)},
                                {&cutter->first_neighbours, rows * sizeof(uint32_t)},
                                {&cutter->out_weights, rows * weight_bytes}};
    return arena_take_parts(arena, parts, LENGTH(parts));
}

uint64_t job_cutter_bytes(const job *job) {
    cutter cutter;
    return sizeof cutter + equip(&cutter, job, NULL) + MERGER_BYTES;
}

/* Applies the rule for repeats to the records from `from`, and returns how many remain in all. */
static size_t merge_repeats(cutter *cutter, size_t from, size_t count) {
    const job *job = cutter->job;
    weir_duplicates rule = job->options->duplicates;
    sorted_arcs arcs = {cutter->records, count, job->width};
    size_t kept = MIN(MAX(from, 1), count);
    while (kept < count && arcs.records[kept * arcs.width] != arcs.records[(kept - 1) * arcs.width])
        kept++;
    for (size_t i = kept; i < count; i++) {
        uint64_t *record = &arcs.records[i * arcs.width];
        uint64_t *previous = &arcs.records[(kept - 1) * arcs.width];
        if (*record == *previous)
            cutter->tally.repeats +=
                cutter->group->side != SIDE_BOTH || arc_row(arcs, i) <= arc_column(arcs, i);
        if (*record != *previous || rule == WEIR_DUPLICATES_KEEP) {
            for (unsigned word = 0; word < arcs.width; word++)
                arcs.records[kept * arcs.width + word] = record[word];
            kept++;
        } else if (arcs.width == 2) {
            double held = arc_weight(arcs, kept - 1);
            double weight = arc_weight(arcs, i);
            held = rule == WEIR_DUPLICATES_SUM   ? held + weight
                   : rule == WEIR_DUPLICATES_MAX ? MAX(held, weight)
                                                 : MIN(held, weight);
            memcpy(previous + 1, &held, sizeof held);
        }
    }
    return kept;
}

/* With no branch on where rows end, since most are short. A row's last write is its first arc's. */
static void tally_rows(cutter *cutter, sorted_arcs arcs) {
    const uint32_t first_row = cutter->bin->first_row;
    const uint32_t rows = cutter->bin->rows;
    uint32_t *degrees = cutter->degrees;
    uint32_t *neighbours = cutter->first_neighbours;
    uint32_t earlier_degree = degrees[0], earlier_neighbour = neighbours[0]; /* of a hub */
    uint32_t last_row = WEIR_NONE, degree = 0, neighbour = WEIR_NONE;
    uint64_t loops = 0, cut = 0;
    for (size_t i = arcs.count; i-- > 0;) {
        uint32_t row = arc_row(arcs, i), column = arc_column(arcs, i);
        uint32_t same = -(uint32_t)(row == last_row), loop = -(uint32_t)(row == column);
        degrees[row - first_row] = degree = (degree & same) + 1;
        neighbours[row - first_row] = neighbour = MIN(neighbour | ~same, column | loop);
        loops += loop & 1;
        cut += column - first_row >= rows;
        last_row = row;
    }
    degrees[0] += earlier_degree;
    neighbours[0] = MIN(neighbours[0], earlier_neighbour);
    cutter->tally.arcs += arcs.count;
    cutter->tally.loops += loops;
    cutter->tally.cut_arcs += cut;
}

static void tally_weights(cutter *cutter, sorted_arcs arcs) {
    tally tally = cutter->tally;
    uint32_t first_row = cutter->bin->first_row;
    for (size_t i = 0; i < (arcs.width == 2 ? arcs.count : 1); i++) {
        double weight = arc_weight(arcs, i);
        if (weight < tally.lightest.weight)
            tally.lightest = (weir_arc){arc_row(arcs, i), arc_column(arcs, i), weight};
        tally.heaviest = MAX(tally.heaviest, weight);
        if (arcs.width == 1)
            break;
        cutter->out_weights[arc_row(arcs, i) - first_row] += weight;
        tally.finite_weights &= fabs(weight) < INFINITY;
        tally.positive_weights += weight > 0;
        tally.weight_logarithms += weight > 0 ? arcs.records[2 * i + 1] >> LOGARITHM_SHIFT : 0;
    }
    tally.integer_weights &= arcs_weight_type(arcs, 0, arcs.count) <= WEIGHTS_U32;
    cutter->tally = tally;
}

/* Encodes a shard's tiles, then their weights, with offsets that count from the shard's start.
 * Returns the number of tiles. */
static uint32_t encode_tiles(cutter *cutter, sorted_arcs arcs) {
    uint64_t *pieces = cutter->pieces;
    uint64_t *spare = cutter->spare;
    size_t count = tile_list_pieces(arcs, cutter->job->writer->header.range_shift, pieces);
    (void)sort_records(NULL, &pieces, &spare, count, 1, NULL);
    if (pieces != cutter->pieces)
        pieces = memcpy(cutter->pieces, pieces, count * sizeof *pieces);
    weight_type type = arcs_weight_type(arcs, 0, arcs.count);
    uint64_t offset = 0;
    uint32_t tiles = 0;
    for (int weights = 0; weights < 2; weights++) {
        tiles = 0;
        for (size_t start = 0, end = 0; start < count; start = end) {
            tile_entry *entry = &cutter->tile_entries[tiles++];
            entry->range = (uint16_t)piece_range(pieces[start]);
            entry->weight_type = (uint16_t)type;
            for (entry->arc_count = 0; end < count && piece_range(pieces[end]) == entry->range;
                 end++)
                entry->arc_count += piece_arcs(pieces[end]);
            uint8_t *bytes = (uint8_t *)cutter->spare + offset;
            size_t size =
                weights
                    ? tile_encode_weights(arcs, pieces + start, end - start, type, bytes)
                    : tile_encode(arcs, cutter->bin->first_row, pieces + start, end - start, bytes);
            *(weights ? &entry->weights : &entry->arcs) =
                (extent){offset, size, store_checksum(bytes, size, 0)};
            offset += size;
        }
    }
    return tiles;
}

static weir_status append_tiles(cutter *cutter, uint32_t tiles, weir_error *error) {
    store_writer *writer = cutter->job->writer;
    store_header *header = &writer->header;
    tile_entry *entries = cutter->tile_entries;
    uint64_t arc_bytes = entries[0].weights.offset;
    uint64_t bytes = entries[tiles - 1].weights.offset + entries[tiles - 1].weights.bytes;
    uint64_t first_tile = header->sections[SECTION_TILE_TABLE].bytes / sizeof *entries;
    if (first_tile + tiles > UINT32_MAX)
        return weir_fail(error, WEIR_BAD_INPUT, "too many tiles (raise --shard-size)");
    header->tile_bytes += arc_bytes;
    header->largest_shard = (uint32_t)MAX(header->largest_shard, arc_bytes);
    header->largest_shard_weights = (uint32_t)MAX(header->largest_shard_weights, bytes - arc_bytes);
    for (uint32_t i = 0; i < tiles; i++) {
        entries[i].arcs.offset += store_writer_tile_offset(writer);
        entries[i].weights.offset += store_writer_tile_offset(writer);
    }
    shard_entry shard = {cutter->bin->first_row, cutter->bin->rows, (uint32_t)first_tile, tiles};
    TRY(store_writer_append(writer, SECTION_SHARD_TABLE, &shard, sizeof shard, error));
    TRY(store_writer_append(writer, SECTION_TILE_TABLE, entries, tiles * sizeof *entries, error));
    return store_writer_append(writer, SECTION_TILES, cutter->spare, bytes, error);
}

/* Makes the first `count` records pages of lists, and a shard if their rows are targets. */
static weir_status emit(cutter *cutter, size_t count, weir_error *error) {
    if (count == 0)
        return WEIR_OK;
    store_writer *writer = cutter->job->writer;
    sorted_arcs arcs = {cutter->records, count, cutter->job->width};
    uint32_t tiles = cutter->group->side & SIDE_TARGETS ? encode_tiles(cutter, arcs) : 0;
    bool sources = cutter->group->side & SIDE_SOURCES;
    tally_rows(cutter, arcs);
    if (sources)
        tally_weights(cutter, arcs);
    if (!cutter->tally.finite_weights)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "the weights of a repeated edge add up to more than a double holds");
    size_t pages = list_encode(arcs, (uint8_t *)cutter->pieces, cutter->list_entries);
    TRY(team_await_turn(cutter->team, cutter->ticket, error));
    if (tiles > 0) {
        writer->header.largest_shard_arcs = MAX(writer->header.largest_shard_arcs, count);
        TRY(append_tiles(cutter, tiles, error));
    }
    TRY(store_writer_append(writer, sources ? SECTION_LISTS : SECTION_IN_LISTS, cutter->pieces,
                            pages * LIST_PAGE_BYTES, error));
    return store_writer_append(writer, sources ? SECTION_LIST_TABLE : SECTION_IN_LIST_TABLE,
                               cutter->list_entries, pages * sizeof(list_entry), error);
}

static weir_status read_sorted(cutter *cutter, size_t *count, weir_error *error) {
    const job *job = cutter->job;
    TRY(team_check(cutter->team, error));
    TRY(job_read_bin(job, cutter->group, cutter->bin, cutter->records, cutter->spare, count,
                     error));
    TRY(sort_records(job->arena.context, &cutter->records, &cutter->spare, *count, job->width,
                     error));
    return WEIR_OK;
}

static weir_status cut_hub(cutter *cutter, weir_error *error) {
    const job *job = cutter->job;
    size_t count = 0;
    TRY(merger_create(job->arena.context, job->scratch_folder, job->width, &cutter->merger, error));
    while (cutter->bin->link.bytes > 0) {
        TRY(read_sorted(cutter, &count, error));
        TRY(merger_add(cutter->merger, cutter->records, count, error));
    }
    /* A shard is complete once the record after it is known not to repeat its last. That one lies
     * in the slack. */
    for (size_t held = 0;;) {
        TRY(merger_read(cutter->merger, cutter->records + held * job->width,
                        job->shard_arcs + 1 - held, &count, error));
        if (count == 0)
            return emit(cutter, held, error);
        held = merge_repeats(cutter, held, held + count);
        if (held > job->shard_arcs) {
            TRY(emit(cutter, job->shard_arcs, error));
            memcpy(cutter->records, cutter->records + job->shard_arcs * job->width,
                   8 * (size_t)job->width);
            held = 1;
        }
    }
}

/* Packs the degrees in place, and returns their bytes. Whole ones would be a sixth of a mesh's
 * store. */
static size_t narrow_degrees(cutter *cutter) {
    uint32_t largest = cutter->job->largest_out_degree;
    size_t size = largest <= UINT8_MAX ? 1 : largest <= UINT16_MAX ? 2 : 4;
    for (size_t row = 0; row < cutter->bin->rows; row++) {
        uint32_t degree = cutter->degrees[row];
        memcpy((uint8_t *)cutter->degrees + row * size, &degree, sizeof degree);
    }
    return cutter->bin->rows * size;
}

static weir_status append_tally(cutter *cutter, weir_error *error) {
    job *job = cutter->job;
    store_header *header = &job->writer->header;
    const tally *tally = &cutter->tally;
    size_t rows = cutter->bin->rows;
    size_t weight_bytes = job->width == 2 ? rows * sizeof(double) : 0;
    if (tally->arcs > 0 && (header->arcs == 0 || tally->lightest.weight < header->lightest.weight))
        header->lightest = tally->lightest;
    header->heaviest = header->arcs ? MAX(header->heaviest, tally->heaviest) : tally->heaviest;
    header->arcs += tally->arcs;
    header->loops += tally->loops;
    header->repeats += tally->repeats;
    header->integer_weights &= tally->integer_weights;
    job->positive_weights += tally->positive_weights;
    job->weight_logarithms += tally->weight_logarithms;
    TRY(store_writer_append(job->writer, SECTION_OUT_DEGREES, cutter->degrees,
                            narrow_degrees(cutter), error));
    TRY(store_writer_append(job->writer, SECTION_OUT_WEIGHTS, cutter->out_weights, weight_bytes,
                            error));
    memset(cutter->out_weights, 0, weight_bytes);
    return WEIR_OK;
}

static weir_status cut_bin(cutter *cutter, weir_error *error) {
    cutter->tally = (tally){.lightest.weight = INFINITY,
                            .heaviest = -INFINITY,
                            .integer_weights = true,
                            .finite_weights = true};
    memset(cutter->degrees, 0, cutter->bin->rows * sizeof *cutter->degrees);
    memset(cutter->first_neighbours, 0xff, cutter->bin->rows * sizeof(uint32_t)); /* WEIR_NONE */
    if (cutter->bin->arcs > cutter->job->shard_arcs) {
        weir_status status = cut_hub(cutter, error);
        merger_free(cutter->merger);
        TRY(status);
    } else {
        size_t count = 0;
        TRY(read_sorted(cutter, &count, error));
        TRY(emit(cutter, merge_repeats(cutter, 0, count), error));
    }
    TRY(team_await_turn(cutter->team, cutter->ticket, error));
    store_header *header = &cutter->job->writer->header;
    side side = cutter->group->side;
    uint32_t largest = 0;
    for (size_t row = 0; row < cutter->bin->rows; row++)
        largest = MAX(largest, cutter->degrees[row]);
    if (side & SIDE_TARGETS) {
        header->cut_arcs += cutter->tally.cut_arcs;
        header->largest_in_degree = MAX(header->largest_in_degree, largest);
        TRY(store_writer_append(cutter->job->writer, SECTION_FIRST_NEIGHBOURS,
                                cutter->first_neighbours, cutter->bin->rows * sizeof(uint32_t),
                                error));
    }
    if (side & SIDE_SOURCES) {
        header->largest_out_degree = MAX(header->largest_out_degree, largest);
        TRY(append_tally(cutter, error));
    }
    team_pass_turn(cutter->team);
    return WEIR_OK;
}

static weir_status cut_task(team *team, unsigned worker, void *data, weir_error *error) {
    cutter *cutter = (struct cutter *)data + worker;
    const bin_group *group = cutter->group;
    cutter->team = team;
    while ((cutter->ticket = team_claim(team)) < group->count) {
        cutter->bin = &group->bins[group->first + cutter->ticket];
        TRY(cut_bin(cutter, error));
        if (worker == 0)
            TRY(weir_report_progress(cutter->job->arena.context, "cutting shards",
                                     (double)cutter->ticket / group->count, error));
    }
    return WEIR_OK;
}

weir_status job_cut(job *job, const bin_group *group, weir_error *error) {
    weir_context *context = job->arena.context;
    arena arena = {.context = context};
    unsigned workers =
        team_size(context, budget_spare(context, 0), job_cutter_bytes(job), group->count);
    cutter *cutters = arena_take(&arena, workers, sizeof *cutters);
    for (unsigned worker = 0; cutters && worker < workers; worker++) {
        cutters[worker] = (cutter){.job = job, .group = group};
        equip(&cutters[worker], job, &arena);
    }
    weir_status status = arena_check(&arena, error);
    if (status == WEIR_OK)
        status = team_run(context, workers, cut_task, cutters, error);
    arena_release(&arena);
    return status;
}
