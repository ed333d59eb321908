/* Whole-array operations, each on a pager of its own. */
#include "array_shuffle.h"
#include "fail.h"
#include "team.h"

#define WALK_BYTES (8 * MIB) /* enough to keep the disk busy */
#define PIECE_ENTRIES                                                                              \
    (8 * (uint64_t)PAGE_PAYLOAD) /* whole pages of a store, and words of a bitmap */
#define AHEAD 16
#define RECORD_WORDS 4096 /* made at a time */

weir_status array_walk(const array_use *uses, size_t use_count, range_visitor *visitor, void *data,
                       weir_error *error) {
    weir_context *context = uses->array->arena.context;
    pager *pager = NULL;
    if (uses_paged_bits(uses, use_count) > 0)
        TRY(pager_create(context, MIN(budget_spare(context, 0) / 2, WALK_BYTES), &pager, error));
    return pager_close(pager, pager_walk(pager, uses, use_count, visitor, data, error), error);
}

typedef struct sharing {
    weir_context *context;
    range_visitor *visitor;
    void *data;
    uint64_t first, end, piece;
} sharing;

static weir_status visit_pieces(team *team, unsigned worker, void *data, weir_error *error) {
    (void)worker;
    const sharing *job = data;
    for (uint64_t first; (first = job->first + team_claim(team) * job->piece) < job->end;) {
        TRY(team_check(team, error));
        TRY(job->visitor(job->data, (uint32_t)first, (uint32_t)MIN(first + job->piece, job->end),
                         error));
    }
    return WEIR_OK;
}

static weir_status share_range(void *data, uint32_t first, uint32_t end, weir_error *error) {
    sharing *job = data;
    uint64_t pieces = divide_up(end - first, PIECE_ENTRIES);
    unsigned workers = array_workers(job->context, pieces);
    job->first = first;
    job->end = end;
    job->piece = PIECE_ENTRIES * clamp(pieces / workers / 8, 1, 8);
    return pieces > 1 ? team_run(job->context, workers, visit_pieces, job, error)
                      : job->visitor(job->data, first, end, error);
}

weir_status array_walk_parallel(const array_use *uses, size_t use_count, range_visitor *visitor,
                                void *data, weir_error *error) {
    sharing job = {uses->array->arena.context, visitor, .data = data};
    return uses_paged_bits(uses, use_count) > 0
               ? array_walk(uses, use_count, share_range, &job, error)
               : share_range(&job, 0, uses->array->count, error);
}

typedef struct loading {
    const weir_graph *graph;
    section section;
    entry_array *array;
} loading;

static weir_status load_range(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const loading *loading = data;
    uint64_t size = loading->array->entry_bits / 8;
    return store_read_column(loading->graph, loading->section, first, end - first,
                             loading->array->bytes + first * size, size, error);
}

weir_status array_load(const weir_graph *graph, section section, array_shape shape,
                       entry_array **loaded, weir_error *error) {
    TRY(array_create(graph->context, NULL, shape, loaded, error));
    return array_walk_parallel(&(array_use){*loaded, true}, 1, load_range,
                               &(loading){graph, section, *loaded}, error);
}

/* With paged values, each key becomes a question {key, place}, and each of those an answer
 * {place, value}. */
typedef struct gathering {
    entry_array *output, *keys, *values;
    size_t size, stride; /* of an output and of a value */
    size_t answer_words;
    array_shuffle *questions, *answers;
} gathering;

TEMPLATE void copy_values(const gathering *gathering, uint32_t first, uint32_t end, size_t size) {
    const uint32_t *keys = (const uint32_t *)gathering->keys->bytes;
    const uint8_t *values = gathering->values->bytes;
    uint8_t *output = gathering->output->bytes;
    uint32_t count = gathering->values->count;
    size_t stride = gathering->stride;
    for (size_t i = first; i < end; i++) {
        __builtin_prefetch(values + MIN(keys[MIN(i + AHEAD, end - 1)], count) * stride);
        if (keys[i] < count)
            memmove(output + i * size, values + keys[i] * stride, size);
    }
}

static weir_status copy_range(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    const gathering *gathering = data;
    if (gathering->size == 4)
        copy_values(gathering, first, end, 4);
    else if (gathering->size == 8)
        copy_values(gathering, first, end, 8);
    else
        copy_values(gathering, first, end, gathering->size);
    return WEIR_OK;
}

static weir_status ask(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    const gathering *gathering = data;
    const uint32_t *keys = (const uint32_t *)gathering->keys->bytes;
    while (first < end) {
        uint32_t questions[RECORD_WORDS];
        size_t used = 0;
        for (; first < end && used < RECORD_WORDS; first++)
            if (keys[first] < gathering->values->count) {
                questions[used++] = keys[first];
                questions[used++] = first;
            }
        array_shuffle_send(gathering->questions, questions, used / 2);
    }
    return WEIR_OK;
}

static weir_status answer(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    const gathering *gathering = data;
    const uint32_t *question = delivery->records;
    size_t words = gathering->answer_words;
    for (size_t left = delivery->count, count; left > 0; left -= count) {
        uint32_t answers[RECORD_WORDS] = {0};
        count = MIN(left, RECORD_WORDS / words);
        for (uint32_t *next = answers; next < answers + count * words;
             next += words, question += 2) {
            next[0] = question[1];
            memcpy(next + 1, gathering->values->bytes + question[0] * gathering->stride,
                   gathering->size);
        }
        array_shuffle_send(gathering->answers, answers, count);
    }
    return WEIR_OK;
}

static weir_status keep(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    const gathering *gathering = data;
    const uint32_t *answer = delivery->records;
    for (size_t i = 0; i < delivery->count; i++, answer += gathering->answer_words)
        memcpy(gathering->output->bytes + answer[0] * gathering->size, answer + 1, gathering->size);
    return WEIR_OK;
}

static weir_status ask_and_answer(gathering *gathering, shuffle_plan plan, pager *pager,
                                  array_asker *asker, void *data, weir_error *error) {
    shuffle_options questions = {
        8, {{gathering->values, false}}, answer, gathering, .parallel = true};
    shuffle_options answers = {4 * gathering->answer_words,
                               {{gathering->output, true}},
                               keep,
                               gathering,
                               .parallel = true};
    TRY(array_shuffle_create_planned(&questions, plan, &gathering->questions, error));
    TRY(array_shuffle_create_planned(&answers, plan, &gathering->answers, error));
    TRY(asker(data, gathering->questions, error));
    for (int i = 0; i < 2; i++) {
        array_shuffle *shuffle = i ? gathering->answers : gathering->questions;
        TRY(pager ? array_shuffle_flush_on(shuffle, pager, error)
                  : array_shuffle_flush(shuffle, error));
    }
    return WEIR_OK;
}

static gathering describe(entry_array *output, entry_array *keys, entry_array *values) {
    return (gathering){output,
                       keys,
                       values,
                       output->entry_bits / 8,
                       values->entry_bits / 8,
                       .answer_words = 1 + divide_up(output->entry_bits, 32)};
}

weir_status array_gather_asked(entry_array *output, entry_array *values, shuffle_plan plan,
                               pager *pager, array_asker *asker, void *data, weir_error *error) {
    gathering gathering = describe(output, NULL, values);
    weir_status status = ask_and_answer(&gathering, plan, pager, asker, data, error);
    array_shuffle_free(gathering.questions);
    array_shuffle_free(gathering.answers);
    return status;
}

static weir_status ask_keys(void *data, array_shuffle *questions, weir_error *error) {
    gathering *gathering = data;
    gathering->questions = questions;
    return array_walk_parallel(&(array_use){gathering->keys, false}, 1, ask, gathering, error);
}

weir_status array_gather(entry_array *output, entry_array *keys, entry_array *values,
                         weir_error *error) {
    gathering gathering = describe(output, keys, values);
    uint64_t spare = budget_spare(output->arena.context, 0);
    return values->pages
               ? array_gather_asked(output, values, (shuffle_plan){NULL, spare / 8, spare / 2},
                                    NULL, ask_keys, &gathering, error)
               : array_walk_parallel((array_use[]){{keys, false}, {output, true}}, 2, copy_range,
                                     &gathering, error);
}

typedef struct scattering {
    const uint32_t *keys, *values;
    array_shuffle *shuffle; /* of {key, value} */
} scattering;

static weir_status send_pairs(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    const scattering *scattering = data;
    while (first < end) {
        uint32_t pairs[RECORD_WORDS];
        size_t used = 0;
        for (; first < end && used < RECORD_WORDS; first++) {
            pairs[used++] = scattering->keys[first];
            pairs[used++] = scattering->values ? scattering->values[first] : first;
        }
        array_shuffle_send(scattering->shuffle, pairs, used / 2);
    }
    return WEIR_OK;
}

static weir_status place_pairs(void *output, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    const uint32_t *pairs = delivery->records;
    for (size_t i = 0; i < delivery->count; i++)
        ((uint32_t *)output)[pairs[2 * i]] = pairs[2 * i + 1];
    return WEIR_OK;
}

weir_status array_scatter(entry_array *output, entry_array *keys, entry_array *values,
                          const char *scratch_folder, weir_error *error) {
    scattering scattering = {array_entries(keys), values ? array_entries(values) : NULL, NULL};
    shuffle_options options = {8, {{output, true}}, place_pairs, output->bytes, .parallel = true};
    uint64_t spare = budget_spare(output->arena.context, 0);
    weir_status status = array_shuffle_create_planned(
        &options, (shuffle_plan){scratch_folder, spare / 8, spare / 2}, &scattering.shuffle, error);
    if (status == WEIR_OK)
        status = array_walk_parallel((array_use[]){{keys, false}, {values, false}}, values ? 2 : 1,
                                     send_pairs, &scattering, error);
    if (status == WEIR_OK)
        status = array_shuffle_flush(scattering.shuffle, error);
    array_shuffle_free(scattering.shuffle);
    return status;
}
